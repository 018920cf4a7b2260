// All that the reader has chosen stands in the address, after the "#", so it outlasts a reload and can be sent on.
"use strict";

/**
 * incident, kind, confidence    an id; a kind; the least confidence
 * country, nuts, places         a code; a code; the ids of places, with "." between them
 * time, source                  "from/to" in ISO 8601; how posts were placed
 * find, sort                    for the incidents: words; a column, with "-" before it for largest first
 * search, order, level          for the posts: words and an order; the level of the NUTS regions
 *
 * Each is "" until it is chosen.
 */
const CHOICES = "incident kind confidence country nuts places time source find sort search order level".split(" ");
const chosen = {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of CHOICES) chosen[name] = given.get(name) ?? "";
}

/** The "#…" of the view with these changes. */
function addressWith(changes) {
  return `#${new URLSearchParams(Object.entries({ ...chosen, ...changes }).filter(([, value]) => value))}`;
}

/** Each choice is a step that Back undoes, unless it only `amends` the last, as a further letter in a search does. */
function choose(changes, amends = false) {
  if (addressWith(changes) === addressWith({})) return;
  history[amends ? "replaceState" : "pushState"](null, "", addressWith(changes));
  followAddress();
}

/** Tells the page the names of the choices that have changed, and what they were `before`. */
function followAddress() {
  const before = { ...chosen };
  readAddress();
  const changed = CHOICES.filter((name) => chosen[name] !== before[name]);
  if (changed.length) document.dispatchEvent(new CustomEvent("chosen", { detail: { changed, before } }));
}

addEventListener("popstate", followAddress);
readAddress();
