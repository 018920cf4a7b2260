// What stands on the map: a circle for each group of places that are close on screen, and a pin for each incident.
"use strict";

const placePoints = data.places.map(project);
const eventPoint = ({ point: [lat, lon] }) => project({ lat, lon });
const SPOT_KINDS = new Set(["city", "district", "facility", "mountain", "pool", undefined]);
const GROUP_PIXELS = 26;
const NUMBERED = 13; // the radius beyond which a circle has room for its number
const PIN = { head: 6, stalk: 20 };

const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

/**
 * From [[place, posts]], busiest first, to [{x, y, radius, posts, members}].
 * Each place joins a busier one nearby, so a circle always stands on a real place.
 */
function groupPlaces(places) {
  const groups = [];
  for (const [place, posts] of places) {
    const { x, y } = toScreen(placePoints[place]);
    if (!onScreen({ x, y }, GROUP_PIXELS)) continue;
    let group = groups.find((other) => distance(other, { x, y }) < GROUP_PIXELS);
    if (!group) groups.push((group = { x, y, posts: 0, members: [] }));
    group.members.push([place, posts]);
    group.posts += posts;
  }
  groups.sort((a, b) => b.posts - a.posts);
  const largest = Math.max(groups[0]?.posts ?? 0, 12);
  const fullRadius = Math.min(GROUP_PIXELS, view.width / 20);
  for (const group of groups) group.radius = Math.max(3, fullRadius * Math.sqrt(group.posts / largest));
  return groups;
}

const leadPlace = (group) => data.places[group.members[0][0]];

function drawGroups(pen, groups, labels) {
  const [tint, pale] = ["accent", "pale"].map(colour);
  for (const group of groups) {
    const isSpot = SPOT_KINDS.has(leadPlace(group).kind);
    pen.beginPath();
    pen.arc(group.x, group.y, group.radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: isSpot ? tint : pale, globalAlpha: 0.86 });
    pen.fill();
    Object.assign(pen, { strokeStyle: isSpot ? "white" : tint, lineWidth: isSpot ? 1 : 1.4, globalAlpha: 1 });
    pen.stroke();
    if (group.radius > NUMBERED) {
      Object.assign(pen, { font: `600 11px ${FONT}`, textAlign: "center", textBaseline: "middle" });
      pen.fillStyle = isSpot ? "white" : tint;
      pen.fillText(group.posts < 1000 ? group.posts : shortCount(group.posts), group.x, group.y + 0.5);
    }
    if (group.radius > 5) labels.claim(group, group.radius * 0.7);
  }
}

/** A "+" after the name says that the circle holds other places too. */
function nameGroups(groups, labels) {
  const named = groups.filter((group) => leadPlace(group).name);
  for (const group of named.filter(({ posts }) => posts >= named[0].posts / 100).slice(0, view.width / 50)) {
    labels.write(leadPlace(group).name + (group.members.length > 1 ? " +" : ""), group, "600 12px", colour("ink"));
  }
  // A small circle may lie under a busier one's name, but not under a landmark's.
  for (const group of groups) labels.claim(group, group.radius);
}

/** The heads, [{x, y, radius, stalk, event}], for the first few of `events` that are in view and have room. */
function placePins(events, groups) {
  const pins = [];
  for (const event of events) {
    if (pins.length >= view.width / 30) break;
    const { x, y } = toScreen(eventPoint(event));
    const hidesNumber = (group) =>
      group.radius > NUMBERED && Math.abs(group.x - x) < 18 && Math.abs(group.y - y + PIN.stalk) < 12;
    const stalk = PIN.stalk + (groups.some(hidesNumber) ? 24 : 0);
    const pin = { x, y: y - stalk, radius: PIN.head, stalk, event };
    if (onScreen(pin) && pins.every((other) => distance(pin, other) > GROUP_PIXELS)) pins.push(pin);
  }
  return pins;
}

/** They go under the circles, so as not to cross their numbers. */
function drawStalks(pen, pins) {
  pen.fillStyle = colour("ink");
  for (const { x, y, stalk } of pins) pen.fillRect(x - 0.5, y, 1, stalk);
}

function drawPinHeads(pen, pins, labels) {
  Object.assign(pen, { fillStyle: colour("ink"), strokeStyle: "white", lineWidth: 1.2 });
  for (const { x, y, radius } of pins) {
    const diamond = new Path2D(`M${x},${y - radius} L${x + radius},${y} L${x},${y + radius} L${x - radius},${y} Z`);
    pen.fill(diamond);
    pen.stroke(diamond);
    labels.claim({ x, y }, radius - 2);
  }
}
