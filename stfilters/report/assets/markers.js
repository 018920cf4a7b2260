// What stands on the map: a circle for each group of places that are close on screen, and a pin for each event.
"use strict";

const placePoints = data.places.map(project);
const eventPoints = data.events.map(({ point }) => point && project({ lat: point[0], lon: point[1] }));
const SPOT_KINDS = new Set(["city", "district", "facility", "mountain", "pool", undefined]);
const GROUP_PIXELS = 26;
const PIN = { head: 6, stalk: 20 };

/**
 * From [[place, posts]], busiest first, to [{x, y, radius, posts, chosen, members}], where `chosen` counts the posts
 * that pass the place filter. Each place joins a busier one nearby, so a circle always stands on a real place.
 */
function groupPlaces(places) {
  const groups = [];
  const accepts = filters.get("place")?.accepts ?? (() => true);
  for (const [place, posts] of places) {
    const { x, y } = toScreen(placePoints[place]);
    if (!onScreen({ x, y }, GROUP_PIXELS)) continue;
    let group = groups.find((other) => (other.x - x) ** 2 + (other.y - y) ** 2 < GROUP_PIXELS ** 2);
    if (!group) groups.push((group = { x, y, posts: 0, chosen: 0, members: [] }));
    group.members.push([place, posts]);
    group.posts += posts;
    if (accepts(place)) group.chosen += posts;
  }
  groups.sort((a, b) => b.posts - a.posts);
  const largest = Math.max(groups[0]?.posts ?? 0, 12);
  const fullRadius = Math.min(GROUP_PIXELS, view.width / 20);
  for (const group of groups) group.radius = Math.max(3, fullRadius * Math.sqrt(group.posts / largest));
  return groups;
}

const leadPlace = (group) => data.places[group.members[0][0]];

function groupName(group) {
  const others = group.members.length - 1;
  return others ? `${placeName(leadPlace(group))} and ${plural(others, "place")} nearby` : placeLabel(leadPlace(group));
}

const shortCount = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 }).format;

function drawGroups(pen, groups, labels) {
  const [accent, muted] = [colour("accent"), colour("unchosen")];
  for (const group of groups) {
    const isSpot = SPOT_KINDS.has(leadPlace(group).kind);
    const tint = group.chosen ? accent : muted;
    pen.beginPath();
    pen.arc(group.x, group.y, group.radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: tint, globalAlpha: isSpot ? 0.82 : 0.14 });
    pen.fill();
    Object.assign(pen, { strokeStyle: isSpot ? "white" : tint, lineWidth: isSpot ? 1 : 1.4, globalAlpha: 1 });
    pen.stroke();
    if (group.radius > 11) {
      Object.assign(pen, { font: `600 11px ${FONT}`, textAlign: "center", textBaseline: "middle" });
      pen.fillStyle = isSpot ? "white" : tint;
      pen.fillText(group.posts < 1000 ? group.posts : shortCount(group.posts), group.x, group.y + 0.5);
    }
    if (group.radius > 5) labels.claim(group, group.radius * 0.7);
  }
}

/** A "+" after the name says that the circle holds other places too. */
function nameGroups(groups, labels) {
  const chosen = groups.filter((group) => group.chosen && leadPlace(group).name);
  for (const group of chosen.filter(({ posts }) => posts >= chosen[0].posts / 100).slice(0, view.width / 50)) {
    labels.write(leadPlace(group).name + (group.members.length > 1 ? " +" : ""), group, "600 12px", colour("ink"));
  }
}

/** The pins' heads, [{x, y, radius, event}], for those of `events` that have coordinates. */
function placeEvents(events) {
  return events
    .filter((event) => eventPoints[event])
    .map((event) => {
      const { x, y } = toScreen(eventPoints[event]);
      return { x, y: y - PIN.stalk, radius: PIN.head, event };
    });
}

function drawEvents(pen, marks, labels) {
  Object.assign(pen, { fillStyle: colour("ink"), strokeStyle: "white", lineWidth: 1.2 });
  for (const { x, y } of marks) {
    pen.fillRect(x - 0.5, y, 1, PIN.stalk);
    pen.beginPath();
    for (const [dx, dy] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      pen.lineTo(x + dx * PIN.head, y + dy * PIN.head);
    pen.closePath();
    pen.fill();
    pen.stroke();
    labels.claim({ x, y }, PIN.head - 2);
  }
}
