// The filters that the reader has chosen, and the counts that follow from them.
"use strict";

function chosenRange() {
  const [from, to] = chosen.time.split("/").map(secondsOf);
  return { from, to };
}

function rangeText(from, to) {
  if (!(from < to)) return "an unknown time";
  return from % 86400 || to % 86400 ? formatMinute.range(from, to - 1) : formatDay.range(from, to - 1);
}

function placesText(ids) {
  const [first, ...others] = ids.split(".");
  const place = data.places.find(({ id }) => id === first);
  if (!place) return "an unknown place";
  return others.length ? `${placeName(place)} and ${plural(others.length, "place")} nearby` : placeLabel(place);
}

const chosenEvent = () => data.events.find(({ id }) => id === chosen.incident);

/** For each choice that filters: what it is called, and a function that makes its test of what it is `about`. */
const FILTERS = {
  incident: {
    about: "event",
    label: (id) => (chosenEvent() ? eventName(chosenEvent()) : id),
    test: (id) => (event) => event.id === id,
  },
  kind: { about: "event", label: kindName, test: (kind) => (event) => event.kind === kind },
  confidence: {
    about: "event",
    label: (least) => `Confidence ${least} or more`,
    test: (least) => (event) => event.event_confidence >= Number(least),
  },
  country: { about: "place", label: countryName, test: (code) => (place) => place.country === code },
  nuts: { about: "place", label: regionName, test: (code) => (place) => place.nuts?.startsWith(code) },
  places: {
    about: "place",
    label: placesText,
    test: (ids) => {
      const wanted = new Set(ids.split("."));
      return (place) => wanted.has(place.id);
    },
  },
  time: {
    about: "time",
    label: () => rangeText(chosenRange().from, chosenRange().to),
    test: () => {
      const { from, to } = chosenRange();
      return (time) => time !== null && time >= from && time < to;
    },
  },
  source: { about: "source", label: (name) => `Placed by ${sourceName(name)}`, test: (name) => (one) => one === name },
};

/** The names of the filters that are on, if need be only those about certain things. */
const filtersOn = (...things) =>
  Object.keys(FILTERS).filter((name) => chosen[name] && (!things.length || things.includes(FILTERS[name].about)));

function testOf(thing) {
  const tests = filtersOn(thing).map((name) => FILTERS[name].test(chosen[name]));
  return (value) => tests.every((test) => test(value));
}

/** A test of positions in a list. NONE passes only while no filter is about that thing. */
function positionTest(thing, list, test = testOf(thing)) {
  const [verdicts, isOpen] = [list.map(test), !filtersOn(thing).length];
  return (position) => (position === NONE ? isOpen : verdicts[position]);
}

/**
 * What passes the filters: the `total` of posts, the `posts` of the sample, and Maps from each `place`, `event`, `time`
 * and `source` to its posts. A count is always what a click on it gives. A click on a place or an incident narrows
 * the filters, so those are counted under all of them. One on a time or a source replaces its own, which is left out.
 */
function tally() {
  const [timePasses, eventPasses] = [testOf("time"), testOf("event")];
  const placePasses = positionTest("place", data.places);
  const sourcePasses = positionTest("source", data.sources);
  const setPasses = positionTest("event", data.event_sets, (set) => set.some((at) => eventPasses(data.events[at])));
  const counts = { total: 0, place: new Map(), event: new Map(), time: new Map(), source: new Map() };
  for (const [time, cells] of data.counts) {
    const isInTime = timePasses(time);
    for (let at = 0; at < cells.length; at += 4) {
      const [place, events, source, posts] = [cells[at], cells[at + 1], cells[at + 2], cells[at + 3]];
      if (!placePasses(place) || !setPasses(events)) continue;
      if (isInTime) addTo(counts.source, source, posts);
      if (!sourcePasses(source)) continue;
      addTo(counts.time, time, posts);
      if (!isInTime) continue;
      counts.total += posts;
      addTo(counts.place, place, posts);
      for (const event of data.event_sets[events] ?? []) addTo(counts.event, data.events[event], posts);
    }
  }
  const passes = (post) =>
    timePasses(post.time) && placePasses(post.place) && setPasses(post.events) && sourcePasses(post.source);
  return { ...counts, posts: data.posts.filter(passes) };
}

/** Each filter that is on stands at the top, where a click removes it. */
function showFilters(counts) {
  const all = plural(data.totals.posts, "post");
  const names = filtersOn();
  const chips = names.map((name) =>
    element(
      "button.chip",
      { onclick: () => choose({ [name]: "" }), title: "Remove this filter" },
      element("span", {}, FILTERS[name].label(chosen[name])),
      " ×",
    ),
  );
  const clear = () => choose(Object.fromEntries(names.map((name) => [name, ""])));
  if (names.length > 1) chips.push(element("button.action", { onclick: clear }, "Remove all"));
  if (!names.length) chips.push(element("span.note", {}, "Choose an incident, a place or a time to filter."));
  byId("total").textContent = names.length ? `${formatCount(counts.total)} of ${all}` : `All ${all}`;
  byId("chips").replaceChildren(...chips);
  showSources(counts);
}

/** A post that is placed by its author's profile says little about where a thing happened, so sources can be chosen. */
function showSources(counts) {
  const options = data.sources.map((name, source) => {
    const posts = formatCount(counts.source.get(source) ?? 0);
    return new Option(`Placed by ${sourceName(name)} (${posts})`, name);
  });
  byId("source").replaceChildren(new Option("Placed in any way", ""), ...options);
  byId("source").hidden = data.sources.length < 2;
}
