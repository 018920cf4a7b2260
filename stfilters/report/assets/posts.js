// The list of posts, with their spans highlighted. It says so whenever it holds only a sample.
"use strict";

/** Posts with more kinds of span come first, and copies of a text last. Among equals, no hour is favoured. */
const richness = new Map();
const textsSeen = new Set();
data.posts.forEach((post, position) => {
  const labels = new Set(spansOf(post).map(([, label]) => label));
  const scatter = (position * Math.SQRT2) % 1;
  richness.set(post, (textsSeen.has(textOf(post)) ? -1 : labels.size) + scatter);
  textsSeen.add(textOf(post));
});

// The sample comes oldest first.
function ordered(posts) {
  if (chosen.order === "oldest") return posts;
  const rank = chosen.order === "newest" ? (post) => post.time ?? 0 : (post) => richness.get(post);
  return [...posts].sort((a, b) => rank(b) - rank(a));
}

/** A post is found by its text, and by the names of its own place and of those that it speaks of. */
function postWords(post) {
  const place = data.places[post.place] ?? {};
  const named = spansOf(post).filter(([, label]) => label !== "TIMEX" && label !== "EVENT");
  const names = [place.name, place.admin1, countryName(place.country), ...named.flatMap(([, , is]) => is.split(", "))];
  return searchable([textOf(post), data.regions[place.nuts], ...withSpellings([...new Set(names)])]);
}

function postsInSight(counts) {
  const matches = searchFor(chosen.search);
  return ordered(
    chosen.search ? counts.posts.filter((post) => matches((post.searched ??= postWords(post)))) : counts.posts,
  );
}

function showPosts(counts) {
  const found = postsInSight(counts);
  const isSample = counts.posts.length < counts.total;
  const held = `${isSample ? `a sample of ${formatCount(counts.posts.length)} of` : "all"} ${formatCount(counts.total)}`;
  byId("posts-note").textContent = chosen.search ? `${formatCount(found.length)} found in ${held}` : held;
  byId("search").placeholder = isSample ? "Search the sample of posts" : "Search these posts";
  byId("unsearched").replaceChildren(...(chosen.search && isSample ? unsearched(counts) : []));
  byId("save-posts").disabled = !found.length;
  const make = (post) => postElement(post, post.pieces.map(pieceElement));
  showPaged(byId("posts"), found, make, { first: 10, step: 40 });
  if (!found.length) byId("posts").append(note(whyNoPosts(counts, isSample)));
  byId("posts").querySelector("mark")?.setAttribute("tabindex", 0);
}

/** Says how many posts a search cannot reach, and leads to the incidents that have its words. */
function unsearched(counts) {
  const left = counts.total - counts.posts.length;
  const words = `Not searched: ${plural(left, "post")} whose text is not in this page. `;
  const events = chosen.incident ? [] : eventsFound(counts, chosen.search);
  const onclick = () => {
    choose({ find: chosen.search });
    byId("what").focus();
    byId("what").scrollIntoView();
  };
  const offer = element("button.action", { onclick }, `Show ${plural(events.length, "incident")} with these words`);
  return events.length ? [words, offer] : [words];
}

function whyNoPosts(counts, isSample) {
  if (!counts.total) return "No post passes the filters.";
  if (!counts.posts.length) return "These posts are counted, but the text of none of them is in this page.";
  return `No post ${isSample ? "in the sample" : "here"} has all the words of “${chosen.search}”.`;
}

/** `content` is the post's text, with its marks. */
function postElement(post, content) {
  const place = data.places[post.place];
  const lang = post.lang !== data.totals.languages[0][0] && post.lang;
  const facts = [post.time === null ? "no time" : formatMinute(post.time), place && placeName(place), lang];
  const title = place ? `${placeLabel(place)}, by ${sourceName(data.sources[post.source])}` : "";
  return element(
    "article.post",
    {},
    element("p", { lang: post.lang ?? "", dir: "auto" }, ...content),
    element("small", { title }, joined(facts), element("span.id", { title: `id ${post.id}` }, post.id)),
  );
}

const LABEL_NAMES = new Map([
  ["LOCATION", "place"],
  ["SPATIAL_ENTITY", "facility"],
  ["TIMEX", "time"],
  ["EVENT", "event"],
]);

function pieceElement(piece) {
  if (!Array.isArray(piece)) return piece;
  const [text, label, meaning] = piece;
  const words = [meaning || "meaning not found", LABEL_NAMES.get(label) ?? label];
  const describe = ({ target }) => showTooltip(target, ...words);
  const handlers = { onmouseenter: describe, onfocus: describe, onmouseleave: hideTooltip, onblur: hideTooltip };
  return element("mark", { ...handlers, tabIndex: -1, ariaDescription: joined(words), dataset: { label } }, text);
}

// All spans together are one stop for the Tab key. Left and right go to the next span, and up and down to the next post.
byId("posts").onkeydown = (press) => {
  const marks = [...byId("posts").querySelectorAll("mark")];
  const at = marks.indexOf(press.target);
  const [before, after] = [marks.slice(0, at), marks.slice(at + 1)];
  const startsPost = (mark) => !mark.previousElementSibling && mark.parentNode !== press.target.parentNode;
  const next = {
    ArrowLeft: before.at(-1),
    ArrowRight: after[0],
    ArrowUp: before.findLast(startsPost),
    ArrowDown: after.find(startsPost),
  }[press.key];
  if (at < 0 || !next || press.altKey || press.metaKey) return;
  press.preventDefault();
  next.focus();
};
byId("posts").addEventListener("focusin", ({ target }) => {
  if (!target.matches("mark")) return;
  byId("posts").querySelector("mark[tabindex='0']")?.setAttribute("tabindex", -1);
  target.tabIndex = 0;
});

function savePosts(counts) {
  const place = (field) => [`place_${field}`, (post) => data.places[post.place]?.[field]];
  const columns = [
    ["id", (post) => post.id],
    ["created_at", (post) => (post.time === null ? "" : stampOf(post.time))],
    ["lang", (post) => post.lang],
    ["event_id", (post) => data.event_sets[post.events]?.map((event) => data.events[event].id)],
    ["text", textOf],
    ["location_source", (post) => data.sources[post.source]],
    ...["name", "admin1", "country", "nuts", "lat", "lon"].map(place),
  ];
  saveCsv(counts.posts.length < counts.total ? "posts-sample" : "posts", columns, postsInSight(counts));
}
