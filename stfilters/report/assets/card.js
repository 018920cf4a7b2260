// The chosen incident's card. Each slot opens to show its value, the rival values, and the posts that state each.
"use strict";

const PEOPLE = ["dead", "injured", "missing", "trapped", "displaced"];
let cardShown = null;

function showCard() {
  // It does not depend on the other filters, so what the reader has opened stays open.
  if (cardShown === chosen.incident) return;
  cardShown = chosen.incident;
  const back = element("button.action", { onclick: () => choose({ incident: "" }) }, "← All incidents");
  const event = chosenEvent();
  const content = event ? cardContent(event) : [note(`This page has no incident “${chosen.incident}”.`)];
  byId("card").replaceChildren(...(chosen.incident ? [back, ...content.filter(Boolean)] : []));
}

function cardContent(event) {
  const { id, slots, event_confidence, summary, quote } = event;
  const date = slotOf(event, "date");
  const about = [
    eventMarks({ slots, name: event.name?.startsWith("#") && event.name }), // Any other name is in the heading.
    date && valueText(date.value),
    event.posts
      ? plural(event.posts, "post")
      : event.post_count && `${plural(event.post_count, "post")}, not in this page`,
    event_confidence >= 0 && `confidence ${event_confidence.toFixed(2)}`,
  ];
  const tolls = PEOPLE.map((name) => slotOf(event, name)).filter(Boolean);
  const tollsFirst = [...(slots ?? [])].sort((a, b) => Boolean(b.is_toll) - Boolean(a.is_toll));
  return [
    element("h2", {}, eventName(event)),
    element("p.about", {}, joined(about)),
    element("p.tolls", {}, capitalised(joined(tolls.map(tollText)))),
    quote && element("blockquote", {}, quoteElement(quote)),
    summary && element("blockquote", {}, element("p", { dir: "auto" }, summary)),
    !slots?.length && note(slots ? "No slot was filled." : "No template was given for this incident."),
    ...tollsFirst.map((slot, at) => slotElement(slot, at === 0 && slot.is_toll)),
    note(joined([slots?.length && "Beside a value, retweets and copies count as one post.", `Id: ${id}`], " ")),
  ];
}

const tollText = (slot) => `${figureText(slot)} ${slot.name}${slot.witnesses === 1 ? " (by one post)" : ""}`;

function slotElement(slot, open) {
  const rivals = slot.rivals?.length;
  const backing = slot.derived_from ? "derived" : slot.witnesses && plural(slot.witnesses, "post");
  const line = element(
    "summary",
    {},
    element("span", {}, capitalised(slot.name.replaceAll("_", " "))),
    element("b", {}, figureText(slot, slot.unit)),
    element("small", {}, joined([backing, rivals && plural(rivals, "rival")])),
  );
  const figures = [slot, ...(slot.rivals ?? [])];
  const most = Math.max(1, ...figures.map(({ witnesses }) => witnesses));
  const [own, ...others] = figures.map((figure) => figureElement(figure, slot.unit, most));
  return element(
    "details.slot",
    { open: Boolean(open) },
    line,
    hasCourse(slot) && tollChart(slot),
    slot.derived_from && note(`Not stated in a post, but worked out from: ${slot.derived_from}.`),
    own,
    rivals && element("h3", {}, "Also reported"),
    ...others,
  );
}

/** A value with a bar for its number of posts, and those posts. */
function figureElement(figure, unit, most) {
  const count = element("small.share", {}, plural(figure.witnesses, "post"));
  count.style.setProperty("--share", `${(100 * figure.witnesses) / most}%`);
  const quotes = showPaged(element("div", {}), figure.quotes, quoteElement, { first: 1, step: figure.quotes.length });
  if (!figure.quotes.length) {
    quotes.append(note(figure.witnesses ? "The text is not in this page." : "No post is named as evidence."));
  }
  const value = element("div", {}, element("b", {}, figureText(figure, unit)), figure.witnesses && count);
  return element("div.figure", {}, value, quotes);
}

/** A post with only the value marked. */
function quoteElement([position, start = 0, end = 0]) {
  const letters = [...textOf(data.posts[position])];
  const part = (from, to) => letters.slice(from, to).join("");
  const mark = end && element("mark.value", {}, part(start, end));
  return postElement(data.posts[position], [part(0, start), mark, part(end)]);
}
