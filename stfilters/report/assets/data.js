// The data, and what its places and incidents are called.
"use strict";

/**
 * totals      {posts, repeats, errors, events, first, last, languages}; times are Unix seconds
 * places      [{id, name, kind, admin1, country, nuts, lat, lon}], less what is not known
 * regions     {NUTS code: name}
 * events      [{id, posts, point, slots}], and kind, name, street, event_confidence, post_count and a summary or its
 *             quote where they are known. `posts` is their number in the input. `slots` is null with no template.
 *             `words` are those that its posts use most, unless the page holds no post
 * event_sets  [[event]]: the incidents that a post can be about
 * sources     how posts were placed, such as ["gps", "mention"]
 * period      how finely posts are counted, such as "hour"
 * counts      [[start of a period, [place, events, source, posts, place, events, ...]]]
 * posts       the sample: [{id, time, lang, place, events, source, pieces: [text or [text, label, meaning]]}]
 *
 * A figure is {value, witnesses, quotes}, and at_least, approximate or feared where true. A slot is a figure with a
 * name, and where it has them: unit, is_toll, is_size, derived_from, rivals: [figure] and history: [figure with a time].
 * A quote is [position in `posts`, start, end] of the words that state the value, in code points, or only [position].
 * A place, set of events or source is a position in its list, or NONE.
 */
const data = JSON.parse(byId("summary").textContent);
const NONE = -1;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function addTo(counts, value, posts) {
  counts.set(value, (counts.get(value) ?? 0) + posts);
}

/** [[value, posts]], most posts first, without NONE. */
const ranked = (counts) => [...counts].filter(([value]) => value !== NONE).sort((a, b) => b[1] - a[1]);

const textOf = (post) => post.pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("");
const spansOf = (post) => post.pieces.filter(Array.isArray);

function placeName({ name, kind, admin1, country, lat, lon }) {
  if (kind === "pool") return `Other places in ${admin1 ?? countryName(country) ?? "this area"}`;
  return name ?? `Near ${Math.abs(lat)}° ${lat < 0 ? "S" : "N"}, ${Math.abs(lon)}° ${lon < 0 ? "W" : "E"}`;
}

/** What tells a place from its namesakes: "Maine, United States". */
function placeContext({ name, kind, admin1, country }) {
  if (kind === "country") return "country";
  const region = kind === "admin1" ? "region" : kind !== "pool" && admin1 !== name && admin1;
  return joined([region, countryName(country)], ", ") || (kind ?? "");
}

function placeLabel(place) {
  const context = placeContext(place);
  return context ? `${placeName(place)} (${context})` : placeName(place);
}

/** From a place's name to the words by which the posts name it: "Cologne" to "Köln" and "Кьолн". */
const spellings = new Map();
for (const [text, label, meaning] of data.posts.flatMap(spansOf)) {
  const [name] = meaning.split(", ");
  if (label === "LOCATION" && name) spellings.set(name, (spellings.get(name) ?? new Set()).add(text));
}
const withSpellings = (names) => names.flatMap((name) => [name, ...(spellings.get(name) ?? [])]);

const regionName = (code) => (Object.hasOwn(data.regions, code) ? data.regions[code] : code);

const SOURCE_NAMES = new Map([
  ["gps", "GPS"],
  ["mention", "a place in the text"],
  ["platform", "an attached place"],
  ["profile", "the author's profile"],
]);
const sourceName = (source) => SOURCE_NAMES.get(source) ?? spaced(source);

const slotOf = (event, name) => event.slots?.find((slot) => slot.name === name);
const kindName = (kind) => capitalised(spaced(kind ?? ""));
const summaryOf = (event) => (event.quote ? textOf(data.posts[event.quote[0]]) : event.summary);

/** The names of where an incident was, finest first. */
function whereabouts(event) {
  const names = ["city", "region", "country"].map((name) => slotOf(event, name)).filter(Boolean);
  return [...new Set([event.street, ...names.map(({ value }) => valueText(value))])].filter(Boolean);
}

/** What tells it from others of its kind: "magnitude 7.1 · #sismo". */
function eventMarks({ slots, name }) {
  const size = slots?.find(({ is_size }) => is_size);
  return joined([size && `${spaced(size.name)} ${valueText(size.value, size.unit)}`, name]);
}

/** An incident goes by its kind, its name unless that is a hashtag, and its place, or else by its id. */
function eventName(event) {
  const [finest, ...others] = whereabouts(event);
  const what = joined([kindName(event.kind), !event.name?.startsWith("#") && event.name], " ");
  return joined([what, joined([finest, others.at(-1)], ", ")], ": ") || event.id;
}
