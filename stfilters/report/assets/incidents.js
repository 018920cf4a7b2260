// The list of incidents: what happened, where, when and with what toll. A click on a heading sorts it.
"use strict";

const slotValue = (name) => (event) => slotOf(event, name)?.value;

// A template may come without its posts, and then only it can say how many there were.
const postsOf = (event, counts) => (event.posts ? counts?.event.get(event) : event.post_count);

/** Each column's `key` for sorting, whether that starts with the `largest`, and the content of its `cell`. */
const COLUMNS = {
  incident: { key: (event) => event.kind, cell: whatCell },
  place: { key: (event) => whereabouts(event).reverse().join() || undefined, cell: whereCell },
  date: { key: slotValue("date"), largest: true, cell: (event) => [valueText(slotValue("date")(event) ?? "")] },
  dead: { key: slotValue("dead"), largest: true, cell: (event) => tollCell(slotOf(event, "dead")) },
  injured: { key: slotValue("injured"), largest: true, cell: (event) => tollCell(slotOf(event, "injured")) },
  posts: { key: postsOf, largest: true, cell: postsCell },
  confidence: {
    key: (event) => event.event_confidence,
    largest: true,
    cell: (event) => [event.event_confidence?.toFixed(2)],
  },
};

function whatCell(event) {
  const link = { href: addressWith({ incident: event.id }), dataset: { key: `incident ${event.id}` } };
  const called = eventMarks(event);
  return [element("a", link, kindName(event.kind) || event.id), called && element("small", { title: called }, called)];
}

function whereCell(event) {
  const [finest, ...others] = whereabouts(event);
  const around = others.reverse().join(" · ");
  return [finest, around && element("small", { title: around }, around)];
}

/** With the whole number beside it, an incident that a few stray posts bring under a filter is seen to be one. */
function postsCell(event, counts) {
  const posts = postsOf(event, counts);
  return [valueText(posts ?? ""), posts < event.posts && element("small", {}, ` of ${formatCount(event.posts)}`)];
}

function tollCell(slot) {
  // A knowledge base may have words there, which need to wrap.
  if (typeof slot?.value !== "number") return [slot && valueText(slot.value)];
  const sign = slot.at_least ? "≥" : slot.approximate ? "≈" : "";
  const marks = joined([slot.feared && "?", slot.witnesses === 1 && "*"], "");
  const title = joined([figureText(slot), slot.witnesses && plural(slot.witnesses, "post")]);
  const figure = element("b", { title }, sign + valueText(slot.value), element("span", {}, marks));
  return [element("span.toll", {}, figure, hasCourse(slot) && sparkline(slot))];
}

function sorting() {
  const column = chosen.sort.replace(/^-/, "");
  return Object.hasOwn(COLUMNS, column) ? { column, falls: column !== chosen.sort } : { column: "posts", falls: true };
}

const compareWords = new Intl.Collator("en", { numeric: true }).compare;
const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : compareWords(a, b));

const namesOf = (event) => [event.id, kindName(event.kind), eventMarks(event), ...withSpellings(whereabouts(event))];
const eventWords = (event) => searchable([...namesOf(event), summaryOf(event), event.words]);

/** A search for "Boston" puts what happened there before an incident whose posts only speak of it. */
const putsNamedFirst = () => Boolean(chosen.find && !chosen.sort);

/** Those that pass their own filters, have posts that pass the others, and have all the words of the `query`. */
function eventsFound(counts, query) {
  const [passes, matches] = [testOf("event"), searchFor(query)];
  const needsPosts = filtersOn("place", "time", "source").length > 0;
  const isFound = (event) => !query || matches((event.searched ??= eventWords(event)));
  return data.events.filter((event) => passes(event) && (!needsPosts || counts.event.has(event)) && isFound(event));
}

/** In the chosen order. Unknown values sort last. */
function eventsInSight(counts) {
  const { column, falls } = sorting();
  const matches = searchFor(chosen.find);
  const isNamed = (event) => putsNamedFirst() && matches(searchable(namesOf(event)));
  return eventsFound(counts, chosen.incident ? "" : chosen.find)
    .map((event) => ({ event, key: COLUMNS[column].key(event, counts), named: isNamed(event) }))
    .sort(({ key: a }, { key: b }) => (a === undefined) - (b === undefined) || (falls ? compare(b, a) : compare(a, b)))
    .sort((a, b) => b.named - a.named)
    .map(({ event }) => event);
}

/** The list goes at least as far as the incident with the id `visited`, from whose card the reader comes back. */
function showIncidents(counts, events, visited) {
  byId("list").hidden = Boolean(chosen.incident);
  if (chosen.incident) return;
  const some = events.length < data.totals.events ? `${formatCount(events.length)} of ` : "";
  const counted = filtersOn("place", "time", "source").length && "those with posts that pass the filters";
  const order = putsNamedFirst() && events.length > 1 && "first those that fit by kind, name or place";
  byId("incidents-note").textContent = joined([some + formatCount(data.totals.events), counted, order]);
  byId("save-incidents").disabled = !events.length;
  byId("incidents-key").hidden = !events.some((event) =>
    ["dead", "injured"].some((toll) => slotOf(event, toll)?.witnesses),
  );
  const { tHead, tBodies } = byId("incidents");
  tHead.hidden = !events.length;
  tHead.rows[0].replaceChildren(...shownColumns.map(headingElement));
  const wrap = (content) => element("tr.end", {}, element("td", { colSpan: shownColumns.length || 1 }, content));
  const first = Math.max(byFinger.matches ? 8 : 15, events.findIndex(({ id }) => id === visited) + 1);
  showPaged(tBodies[0], events, (event) => rowElement(event, counts), { first, step: 50, wrap });
  if (!events.length) tBodies[0].append(wrap(note(whyNoIncidents())));
}

function whyNoIncidents() {
  if (!data.events.length) return "No incident was found in these posts.";
  if (!chosen.find) return "No incident passes the filters.";
  const which = filtersOn().length ? "No incident that passes the filters" : "No incident";
  const searched = data.posts.length ? "kind, name, place and the words that its posts use most" : "kind, name and place";
  return `${which} has all the words of “${chosen.find}”. An incident is found by its ${searched}.`;
}

// A column that no incident has a value for is left out.
const hasValue = (name, event) =>
  name === "incident" || (name === "posts" && event.posts) || COLUMNS[name].key(event) !== undefined;
const shownColumns = Object.keys(COLUMNS).filter((name) => data.events.some((event) => hasValue(name, event)));

function headingElement(name) {
  const { column, falls } = sorting();
  const willFall = name === column ? !falls : COLUMNS[name].largest;
  const onclick = () => choose({ sort: (willFall ? "-" : "") + name });
  const ariaSort = name === column ? (falls ? "descending" : "ascending") : null;
  const button = element("button", { onclick, dataset: { key: `sort ${name}` } }, capitalised(name));
  return element(`th.${name}`, { ariaSort, scope: "col" }, button);
}

function rowElement(event, counts) {
  const cells = shownColumns.map((name) => element(`td.${name}`, {}, ...COLUMNS[name].cell(event, counts)));
  const onclick = (click) => {
    // The reader may be opening the link in a new tab, or selecting some words.
    const isLink = click.target.closest("a");
    if (isLink ? click.ctrlKey || click.metaKey || click.shiftKey : !getSelection().isCollapsed) return;
    click.preventDefault();
    choose({ incident: event.id });
  };
  return element("tr", { onclick, title: summaryOf(event) ?? "" }, ...cells);
}

function showKinds() {
  const kinds = [...new Set(data.events.map(({ kind }) => kind))].filter(Boolean).sort();
  byId("kind").append(new Option("All kinds", ""), ...kinds.map((kind) => new Option(kindName(kind), kind)));
  byId("kind").hidden = kinds.length < 2;
  byId("confidence").hidden = !shownColumns.includes("confidence");
  byId("find").parentNode.hidden = !data.events.length;
}

/** The columns start as in formats/tables.py. With the witnesses, a toll from one post is not handed on as more. */
function saveIncidents(counts) {
  const events = eventsInSight(counts);
  const slotsOf = (event) => event.slots ?? [];
  const slotColumns = (...names) => names.map((name) => [name, slotValue(name)]);
  const qualifiers = (slot) => (qualifiersOf(slot).length ? `${slot.name}: ${qualifiersOf(slot).join(", ")}` : []);
  const columns = [
    ["event_id", (event) => event.id],
    ["kind", (event) => event.kind],
    ["name", (event) => event.name],
    ...slotColumns("date"),
    ["place", (event) => whereabouts(event).join(", ")],
    ...slotColumns("latitude", "longitude", "dead", "injured", "missing", "displaced"),
    ["post_count", (event) => postsOf(event, counts)],
    ["confidence", (event) => event.event_confidence],
    ["summary", summaryOf],
    ["qualifiers", (event) => slotsOf(event).flatMap(qualifiers)],
    ...["dead", "injured"].map((name) => [`${name}_witnesses`, (event) => slotOf(event, name)?.witnesses || ""]),
    ...slotColumns("country", "region", "city"),
  ];
  const others = [...new Set(events.flatMap(slotsOf).map(({ name }) => name))].filter((name) => !USUAL_SLOTS.has(name));
  const free = (name) => (columns.some(([heading]) => heading === name) ? `own_${name}` : name);
  saveCsv("incidents", [...columns, ...others.sort().map((name) => [free(name), slotValue(name)])], events);
}

const USUAL_SLOTS = new Set("date country region city latitude longitude dead injured missing displaced".split(" "));
