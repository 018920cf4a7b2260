// The heading, the bar of filters, and the redrawing of everything when a filter changes.
"use strict";

let current = tally();

function showOverview() {
  const { posts, first, last, languages, events, errors } = data.totals;
  const languageNames = new Intl.DisplayNames("en", { type: "language" });
  const languageName = (code) => (/^(?!und)[a-z]{2,3}$/.test(code) ? languageNames.of(code) : "no language");
  const facts = [
    plural(posts, "post"),
    first !== null && formatDay.range(first, last),
    posts && `${percent(posts - (current.place.get(NONE) ?? 0), posts)} with a place`,
    events && plural(events, "event"),
    languages
      .filter(([, count]) => count >= posts / 100)
      .map(([code, count]) => `${languageName(code)} ${percent(count, posts)}`)
      .join(", "),
    errors && `${plural(errors, "line")} could not be read`,
  ];
  byId("overview").textContent = facts.filter(Boolean).join(" · ");
}

/** All that was left out or lumped together to keep the page small. */
function showMethod() {
  const { posts, repeats, events } = data.totals;
  const notes = [
    "The map, the timeline and the lists of places count every post.",
    data.posts.length < posts &&
      `The page holds the text of only ${plural(data.posts.length, "post")}. They were drawn to cover the evidence ` +
        "and many places, events and hours, so their shares are not those of the whole.",
    repeats && `Left out: ${plural(repeats, "repeat")} of a post with the same id and text.`,
    data.places.some(({ kind }) => kind === "pool") && "The rarest places are pooled by region.",
    data.events.length < events && `Only the ${formatCount(data.events.length)} busiest events have a card.`,
  ];
  byId("method").textContent = notes.filter(Boolean).join(" ");
}

function showFilters(counts) {
  const chips = [...filters].map(([dimension, { label }]) =>
    element("button.chip.on", { onclick: () => setFilter(dimension, null), title: "Remove this filter" }, `${label} ×`),
  );
  const all = plural(data.totals.posts, "post");
  byId("filters").replaceChildren(
    element("b", {}, filters.size ? `${formatCount(counts.total)} of ${all}` : `All ${all}`),
    ...(filters.size
      ? chips
      : [element("span.note", {}, "Click the map or a list, or drag along the timeline, to filter.")]),
    sourceChoices(counts),
  );
}

/** A post that is placed by its author's profile says little about where a thing happened, so sources can be chosen. */
function sourceChoices(counts) {
  const choices = ranked(counts.source).map(([source, posts]) => {
    const onclick = () => filterOne("source", `Placed by ${sourceName(source)}`, source);
    return element("button.chip", { onclick }, `${sourceName(source)} ${formatCount(posts)}`);
  });
  return element("span.aside.note", { hidden: data.sources.length < 2 || !choices.length }, "Placed by ", ...choices);
}

function showAll() {
  const events = eventsInSight(current);
  showFilters(current);
  showMap(current, events);
  showTimeline(current);
  showRankings(current);
  showPosts(current);
  showEvents(current, events);
}

document.addEventListener("filtered", ({ detail: dimension }) => {
  current = tally();
  showAll();
  if (dimension === "event" || !filters.size) fitMap();
});
byId("search").oninput = byId("order").onchange = () => showPosts(current);
byId("nuts-level").onchange = () => showRankings(current);
new ResizeObserver(() => showTimeline(current)).observe(byId("when"));

showOverview();
showMethod();
showAll();
fitMap();
