// The heading, the controls, and the redrawing of the page when the reader chooses something.
"use strict";

let current = null;

function showOverview() {
  const { posts, first, last, languages, events, errors } = data.totals;
  const languageNames = new Intl.DisplayNames("en", { type: "language" });
  const languageName = (code) => (/^(?!und)[a-z]{2,3}$/.test(code) ? languageNames.of(code) : "no language");
  const placed = sum(
    data.counts.flatMap(([, cells]) => cells.filter((_, at) => at % 4 === 3 && cells[at - 3] !== NONE)),
  );
  byId("overview").textContent = joined([
    events && plural(events, "incident"),
    plural(posts, "post"),
    first !== null && formatDay.range(first, last),
    posts && `${percent(placed, posts)} with a place`,
    languages
      .filter(([, count]) => count >= posts / 100)
      .map(([code, count]) => `${languageName(code)} ${percent(count, posts)}`)
      .join(", "),
    errors && `${plural(errors, "line")} could not be read`,
  ]);
}

/** All that was left out or lumped together to keep the page small. */
function showMethod() {
  const { posts, repeats, events } = data.totals;
  const notes = [
    "The map, the timeline and the lists of incidents and places count every post.",
    data.posts.length < posts &&
      `The page holds the text of only ${plural(data.posts.length, "post")}. They were drawn to cover the evidence ` +
        "and many places, incidents and hours, so their shares are not those of the whole.",
    repeats && `Left out: ${plural(repeats, "repeat")} of a post with the same id and text.`,
    data.places.some(({ kind }) => kind === "pool") && "The rarest places are pooled by region.",
    data.events.length < events && `Only the ${formatCount(data.events.length)} busiest incidents are listed.`,
  ];
  byId("method").textContent = joined(notes, " ");
}

// Each has the name of its choice as its id.
const controls = [...document.querySelectorAll("input, select")];

/** `changed` names the choices that are new, and `visited` is the incident that was chosen before. */
function showView(changed, visited) {
  const isFiltered = changed.some((name) => name in FILTERS);
  const follows = (...names) => isFiltered || names.some((name) => changed.includes(name));
  hideTooltip();
  if (isFiltered) {
    current = tally();
    showFilters(current);
    showTimeline(current);
    showCard();
  }
  if (follows("find", "sort")) {
    const events = eventsInSight(current);
    showIncidents(current, events, visited);
    showMap(current, events);
  }
  if (follows("level")) showRankings(current);
  if (follows("search", "order")) showPosts(current);
  if (changed.some((name) => name in FILTERS && name !== "time")) fitMap();
  for (const control of controls.filter(({ id, value }) => value !== chosen[id])) control.value = chosen[control.id];
}

/** The focus stays on the control that was used although that is made anew, or else in its part of the page. */
document.addEventListener("chosen", ({ detail: { changed, before } }) => {
  const used = document.activeElement;
  const part = used.closest("section, nav");
  const keyed = (key) => key && [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  showView(changed, before.incident);
  if (changed.includes("incident")) {
    const target = keyed(!chosen.incident && `incident ${before.incident}`) || byId("what");
    target.focus({ preventScroll: true });
    (chosen.incident ? byId("card").firstChild : target).scrollIntoView({ block: "nearest" });
  } else if (!used.isConnected) {
    (keyed(used.dataset.key) || part)?.focus({ preventScroll: true });
  }
});

for (const control of controls) {
  control.oninput = () => choose({ [control.id]: control.value }, control.type === "search" && chosen[control.id]);
}
byId("save-incidents").onclick = () => saveIncidents(current);
byId("save-places").onclick = () => savePlaces(current);
byId("save-posts").onclick = () => savePosts(current);
for (const id of ["filters", "when", "rankings", "read"]) byId(id).hidden = !data.totals.posts;
byId("regions").hidden = !data.places.some(({ nuts }) => nuts);

showOverview();
showMethod();
showKinds();
showView(CHOICES);
new ResizeObserver(() => showTimeline(current)).observe(timeline);
