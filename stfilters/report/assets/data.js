// The data, the filters that the reader has set, and the counts that follow from both.
"use strict";

/**
 * totals   {posts, repeats, errors, events, first, last, languages}; times are Unix seconds
 * places   [{name, kind, admin1, country, nuts, lat, lon}], less what is not known
 * events   [{id, point, slots: [{name, value, unit, confidence, derived, derived_from, alternatives,
 *          cited, quotes}]}], and kind, name, event_confidence, post_count and summary where they are known
 * sources  how posts were placed, such as ["gps", "mention"]
 * period   how finely posts are counted, such as "hour"
 * counts   [[start of a period, [place, event, source, posts, place, event, ...]]]
 * posts    the sample: [{id, time, lang, place, event, source, pieces: [text or [text, label, meaning]]}]
 *
 * A place, event or source is a position in its list, or NONE. A quote is a position in `posts`.
 */
const data = JSON.parse(byId("summary").textContent);
const NONE = -1;

/** At most one filter each for "time", "place", "event" and "source": {label, accepts(value)}. */
const filters = new Map();

/** Null takes the filter off. So does setting the one that is on. */
function setFilter(dimension, filter) {
  if (filter === null || filter.label === filters.get(dimension)?.label) filters.delete(dimension);
  else filters.set(dimension, filter);
  hideTooltip();
  document.dispatchEvent(new CustomEvent("filtered", { detail: dimension }));
}

function filterPlaces(label, places) {
  const chosen = new Set(places);
  setFilter("place", { label, accepts: (place) => chosen.has(place) });
}

const placesWhere = (test) => [...data.places.keys()].filter((place) => test(data.places[place]));

function filterCountry(code) {
  filterPlaces(
    countryName(code),
    placesWhere(({ country }) => country === code),
  );
}

function filterOne(dimension, label, chosen) {
  setFilter(dimension, { label, accepts: (value) => value === chosen });
}

/** The test of a dimension's values. With no filter, all pass. */
const filterOn = (dimension) => filters.get(dimension)?.accepts ?? (() => true);
const passes = (post) => [...filters].every(([dimension, filter]) => filter.accepts(post[dimension]));

/**
 * The `total` of the posts that pass, and for each dimension a Map from value to posts. A dimension is counted without
 * its own filter, so that what else could be chosen stays in sight.
 */
function tally() {
  const dimensions = ["time", "place", "event", "source"];
  const tests = dimensions.map(filterOn);
  const counts = dimensions.map(() => new Map());
  let total = 0;
  for (const [time, cells] of data.counts) {
    for (let at = 0; at < cells.length; at += 4) {
      const values = [time, cells[at], cells[at + 1], cells[at + 2]];
      const posts = cells[at + 3];
      const failed = tests.map((test, axis) => (test(values[axis]) ? 0 : 1));
      const failures = failed[0] + failed[1] + failed[2] + failed[3];
      if (failures === 0) total += posts;
      for (let axis = 0; axis < 4; axis++) {
        if (failures === failed[axis]) addTo(counts[axis], values[axis], posts);
      }
    }
  }
  return { total, ...Object.fromEntries(dimensions.map((dimension, axis) => [dimension, counts[axis]])) };
}

function addTo(counts, value, posts) {
  counts.set(value, (counts.get(value) ?? 0) + posts);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** [[value, posts]], most posts first, without NONE. */
const ranked = (counts) => [...counts].filter(([value]) => value !== NONE).sort((a, b) => b[1] - a[1]);

/** The part of a dimension's counts that also passes its own filter. */
function chosenPart(dimension, counts) {
  const accepts = filterOn(dimension);
  return new Map([...counts[dimension]].filter(([value]) => accepts(value)));
}

const regionNames = new Intl.DisplayNames("en", { type: "region" });
const countryName = (code) => (/^[A-Z]{2}$/.test(code) ? regionNames.of(code) : code);

function placeName({ name, kind, admin1, country, lat, lon }) {
  if (kind === "pool") return `Other places in ${admin1 ?? countryName(country) ?? "this area"}`;
  return name ?? `Near ${Math.abs(lat)}° ${lat < 0 ? "S" : "N"}, ${Math.abs(lon)}° ${lon < 0 ? "W" : "E"}`;
}

/** What tells a place from its namesakes: "Maine, United States". */
function placeContext({ name, kind, admin1, country }) {
  if (kind === "country") return "country";
  const region = kind === "admin1" ? "region" : kind !== "pool" && admin1 !== name && admin1;
  return [region, countryName(country)].filter(Boolean).join(", ") || (kind ?? "");
}

function placeLabel(place) {
  const context = placeContext(place);
  return context ? `${placeName(place)} (${context})` : placeName(place);
}

const SOURCE_NAMES = {
  gps: "GPS",
  mention: "a place in the text",
  platform: "an attached place",
  profile: "the author's profile",
};
const sourceName = (source) => SOURCE_NAMES[data.sources[source]] ?? data.sources[source].replaceAll("_", " ");

/** An event goes by its kind and the slots that say where it was, or else by its id. */
function eventName({ id, kind, slots }) {
  const value = (name) => slots?.find((slot) => slot.name === name)?.value;
  const place = [...new Set([value("city") ?? value("region"), value("country")])].filter(Boolean).join(", ");
  const what = kind && kind[0].toUpperCase() + kind.slice(1).replaceAll("-", " ");
  return [what, place].filter(Boolean).join(": ") || id;
}

function filterEvent(event) {
  const [name, id] = [eventName(data.events[event]), data.events[event].id];
  filterOne("event", `Event: ${name === id ? id : `${name} (${id})`}`, event);
}
