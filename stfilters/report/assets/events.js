// A card for each event. Each slot opens to show the posts behind its value, and the rival values.
"use strict";

/**
 * The events that have posts or evidence under the filters, busiest first; with no filter on, all of them.
 * Evidence counts because posts carry no event id when `extract-event` has grouped them by itself.
 */
function eventsInSight(counts) {
  const slotsOf = (event) => data.events[event].slots ?? [];
  const hasEvidence = (event) => slotsOf(event).some(({ quotes }) => quotes.some((quote) => passes(data.posts[quote])));
  const isInSight = (event) => !filters.size || counts.event.has(event) || hasEvidence(event);
  const weight = (event) =>
    counts.event.get(event) ?? data.events[event].post_count ?? sum(slotsOf(event).map((slot) => slot.cited));
  const events = [...data.events.keys()].filter(filters.has("event") ? filterOn("event") : isInSight);
  return events.sort((a, b) => weight(b) - weight(a));
}

function showEvents(counts, events) {
  byId("what").hidden = !data.events.length;
  const some = events.length < data.totals.events ? `${formatCount(events.length)} of ` : "";
  const hint = events.some((event) => data.events[event].slots?.length) ? " · open a line to see its evidence" : "";
  byId("events-note").textContent = some + formatCount(data.totals.events) + hint;
  showPaged(byId("events"), events, 6, (event) => cardElement(event, counts.event.get(event) ?? 0));
}

function cardElement(event, posts) {
  const { id, slots, name: called, event_confidence, post_count, summary } = data.events[event];
  const name = eventName(data.events[event]);
  const about = [
    called,
    post_count && plural(post_count, "post"),
    event_confidence !== undefined && `confidence ${event_confidence}`,
    name !== id && id,
  ].filter(Boolean);
  const onclick = () => {
    filterEvent(event);
    byId("where").scrollIntoView({ behavior: "smooth" });
  };
  const choose = element(
    "button.chip",
    { onclick, hidden: !posts },
    `${filters.has("event") ? "" : "Show "}${plural(posts, "post")}`,
  );
  return element(
    "article.card.panel",
    {},
    element("h3", {}, element("span", {}, name), choose),
    about.length > 0 && element("p.note", {}, about.join(" · ")),
    summary && element("p.note", {}, `“${summary}”`),
    !slots?.length && element("p.note", {}, slots ? "No slot was filled." : "No template was given for this event."),
    ...(slots ?? []).map(slotElement),
  );
}

function slotElement(slot) {
  const line = element(
    "summary",
    {},
    element("span", {}, slot.name.replaceAll("_", " ")),
    element("b", {}, valueText(slot.value, slot.unit)),
    element("small", {}, slot.derived ? "derived" : slot.cited && plural(slot.cited, "post")),
  );
  const details = element("details.slot", {}, line);
  details.addEventListener("toggle", () => details.append(evidenceElement(slot)), { once: true });
  return details;
}

function evidenceElement({ unit, confidence, derived, derived_from, alternatives, cited, quotes }) {
  const notes = [
    derived && `Not stated in a post, but worked out from: ${derived_from ?? "other facts"}.`,
    alternatives.length && `Also reported: ${alternatives.map((value) => valueText(value, unit)).join("; ")}.`,
    confidence !== null && `Score ${confidence}, which ranks values and is not a probability.`,
    cited > 1 && "Retweets and copies count as one post.",
    !cited && "No post is named as evidence.",
    cited && !quotes.length && "The text of its posts is not in this page.",
  ];
  const posts = quotes.map((quote) => postElement(data.posts[quote]));
  return element("div.evidence", {}, ...posts, element("p.note", {}, notes.filter(Boolean).join(" ")));
}

function valueText(value, unit) {
  if (Array.isArray(value)) return value.map((item) => valueText(item, unit)).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "object") return JSON.stringify(value);
  // Degrees are the one unit that a schema names by direction.
  const opposite = { north: "south", east: "west" }[unit];
  if (opposite && typeof value === "number") return `${Math.abs(value)}° ${value < 0 ? opposite : unit}`;
  return [value >= 10_000 && typeof value === "number" ? formatCount(value) : value, unit].join(" ").trim();
}
