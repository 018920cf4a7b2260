// The list of posts, with their spans highlighted. It says so whenever it holds only a sample.
"use strict";

const textOf = (post) => post.pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("");

/** Posts with more kinds of span come first, and copies of a text last. Among equals, no hour is favoured. */
const richness = new Map();
const textsSeen = new Set();
data.posts.forEach((post, position) => {
  const labels = new Set(post.pieces.filter(Array.isArray).map(([, label]) => label));
  const scatter = (position * Math.SQRT2) % 1;
  richness.set(post, (textsSeen.has(textOf(post)) ? -1 : labels.size) + scatter);
  textsSeen.add(textOf(post));
});

// The sample comes oldest first.
const ORDERS = {
  richest: (posts) => posts.sort((a, b) => richness.get(b) - richness.get(a)),
  oldest: (posts) => posts,
  newest: (posts) => posts.sort((a, b) => (b.time ?? 0) - (a.time ?? 0)),
};

function showPosts(counts) {
  const sampled = data.posts.filter(passes);
  const sought = byId("search").value.trim().toLowerCase();
  const found = sought ? sampled.filter((post) => textOf(post).toLowerCase().includes(sought)) : sampled;
  const held =
    sampled.length < counts.total
      ? `a sample of ${formatCount(sampled.length)} of ${formatCount(counts.total)}`
      : `all ${formatCount(counts.total)}`;
  byId("posts-note").textContent = sought ? `${formatCount(found.length)} found in ${held}` : held;
  showPaged(byId("posts"), ORDERS[byId("order").value](found), 50, postElement);
  byId("posts").scrollTop = 0;
  if (!sampled.length && counts.total) {
    byId("posts").append(
      element("p.note", {}, "These posts are counted, but the text of none of them is in this page."),
    );
  }
}

function postElement(post) {
  const place = data.places[post.place];
  const facts = [post.time === null ? "no time" : formatMinute(post.time), place && placeName(place), post.lang];
  const title = place ? `${placeLabel(place)}, by ${sourceName(post.source)}` : "";
  return element(
    "article.post",
    {},
    element("p", { lang: post.lang ?? "", dir: "auto" }, ...post.pieces.map(pieceElement)),
    element(
      "small",
      { title },
      facts.filter(Boolean).join(" · "),
      element("span.aside", { title: `id ${post.id}` }, post.id),
    ),
  );
}

function pieceElement(piece) {
  if (!Array.isArray(piece)) return piece;
  const [text, label, meaning] = piece;
  const describe = (pointer) => showTooltip(pointer, meaning || "not resolved", label);
  const mark = element("mark", { onmousemove: describe, onmouseleave: hideTooltip }, text);
  mark.dataset.label = label;
  return mark;
}
