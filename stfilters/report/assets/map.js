// The map: drawing it, moving it by mouse or fingers, and filtering by a click on it.
"use strict";

const canvas = document.querySelector("#map canvas");
// Beyond this the coastlines are too coarse, and towns seem to lie at sea.
const CLOSEST_SCALE = 150_000;
const CLOSEST_FIT = 30_000;

const mapped = { places: [], events: [], marks: [], total: 0, unplaced: 0 };

function showMap(counts, events) {
  const [places, unplaced] = [ranked(counts.place), counts.place.get(NONE) ?? 0];
  Object.assign(mapped, { places, events: events.filter(({ point }) => point), total: counts.total, unplaced });
  redrawMap();
}

let frame = 0;

function redrawMap() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(drawMap);
}

function drawMap() {
  measureMap();
  [canvas.width, canvas.height] = [view.width * devicePixelRatio, view.height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const groups = groupPlaces(mapped.places);
  const [pins, labels] = [placePins(mapped.events, groups), new Labels(pen)];
  const buttons = canvas.nextElementSibling;
  const [halfWidth, halfHeight] = [buttons.offsetWidth / 2, buttons.offsetHeight / 2];
  labels.claim({ x: buttons.offsetLeft + halfWidth, y: buttons.offsetTop + halfHeight }, halfWidth, halfHeight);
  drawLand(pen);
  drawStalks(pen, pins);
  drawGroups(pen, groups, labels);
  drawPinHeads(pen, pins, labels);
  nameGroups(groups, labels);
  drawLandmarks(pen, labels);
  mapped.marks = [...groups, ...pins];
  showCaption(groups, pins);
}

function showCaption(groups, pins) {
  const { total, unplaced } = mapped;
  const outside = total - unplaced - sum(groups.map((group) => group.posts));
  const unpinned = mapped.events.length - pins.length;
  const missing = [
    unplaced && `${plural(unplaced, "post")} with no place`,
    outside && `${plural(outside, "post")} out of view`,
    unpinned && plural(unpinned, "incident"),
  ].filter(Boolean);
  byId("map-note").textContent = missing.length ? `Not shown: ${missing.join(", ")}` : "";
  byId("event-key").hidden = !pins.length;
  byId("town-key").hidden = byId("region-key").hidden = !groups.length;
}

/** Also keeps the view within the world. */
function measureMap() {
  [view.width, view.height] = [canvas.clientWidth, canvas.clientHeight];
  view.scale = Math.min(CLOSEST_SCALE, Math.max(view.scale, view.width, view.height));
  const margin = view.height / 2 / view.scale;
  view.y = Math.max(margin, Math.min(1 - margin, view.y));
}

/** Shows the chosen posts. A few strays, which are often namesakes, do not pull the view away from the rest. */
function fitMap() {
  const places = mapped.places.map(([place, posts]) => [placePoints[place], posts]);
  // A chosen incident's own pin weighs as much as all of its posts.
  const events = mapped.events.map((event) => [eventPoint(event), mapped.total || 1]);
  const points =
    chosen.incident && !filtersOn("place").length ? [...places, ...events] : places.length ? places : events;
  if (!points.length) return;
  measureMap();
  const atlantic = mainRange(points, ({ x }) => x);
  const pacific = mainRange(points, ({ x }) => (x < 0.5 ? x + 1 : x));
  const across = pacific.size < atlantic.size / 2 ? pacific : atlantic;
  const down = mainRange(points, ({ y }) => y);
  const scale = Math.min((0.84 * view.width) / across.size, (view.height - 110) / down.size);
  Object.assign(view, { x: across.middle, y: down.middle, scale: Math.min(scale, CLOSEST_FIT) });
  redrawMap();
}

/** The range of a coordinate, less up to 8% of the posts on each side if they lie far out. */
function mainRange(points, coordinate) {
  const sorted = points.map(([point, posts]) => [coordinate(point), posts]).sort((a, b) => a[0] - b[0]);
  const total = sum(points.map(([, posts]) => posts));
  const ranges = [0, 0.02, 0.08].map((strays) => {
    const edge = (ordered, passed = 0) => ordered.find(([, posts]) => (passed += posts) > strays * total)[0];
    const [low, high] = [edge(sorted), edge([...sorted].reverse())];
    return { middle: (low + high) / 2, size: high - low };
  });
  return ranges.find(({ size }) => size <= 1.5 * ranges.at(-1).size);
}

/** The point under `pixel` stays where it is. */
function zoomMap(factor, pixel = { x: view.width / 2, y: view.height / 2 }) {
  const before = toWorld(pixel);
  view.scale *= factor;
  measureMap();
  const after = toWorld(pixel);
  view.x += before.x - after.x;
  view.y += before.y - after.y;
  redrawMap();
}

const pixelOf = (pointer) => ({ x: pointer.offsetX, y: pointer.offsetY });

/** The topmost mark under the pixel, or else the nearest that is within reach. */
function markAt(pixel) {
  const gap = (mark) => distance(mark, pixel) - mark.radius;
  const near = mapped.marks.filter((mark) => gap(mark) <= (byFinger.matches ? 18 : 5));
  return near.findLast((mark) => gap(mark) <= 0) ?? near.sort((a, b) => gap(a) - gap(b))[0];
}

function describeMark(pointer) {
  const mark = markAt(pixelOf(pointer));
  canvas.classList.toggle("pointing", Boolean(mark));
  if (!mark) return hideTooltip();
  if (!mark.members) {
    const date = slotOf(mark.event, "date");
    return showTooltip(pointer, eventName(mark.event), joined([eventMarks(mark.event), date && valueText(date.value)]));
  }
  const lines = mark.members
    .slice(0, 5)
    .map(([place, posts]) => `${placeLabel(data.places[place])}: ${formatCount(posts)}`);
  if (mark.members.length > 5) lines.push(`and ${plural(mark.members.length - 5, "more place")}`);
  showTooltip(pointer, plural(mark.posts, "post"), ...lines);
}

function clickMap(pixel) {
  const mark = markAt(pixel);
  const country = countryAt(pixel)?.code;
  if (mark?.members) choose({ places: mark.members.map(([place]) => data.places[place].id).join(".") });
  else if (mark) choose({ incident: mark.event.id });
  else if (country) choose({ country, nuts: "", places: "" });
}

/** The pixel of each pointer that is down, and how far they have moved since the first came down. */
const pointers = new Map();
let travelled = 0;

function dragMap(pointer) {
  const [from, to] = [pointers.get(pointer.pointerId), pixelOf(pointer)];
  const other = [...pointers.values()].find((pixel) => pixel !== from);
  pointers.set(pointer.pointerId, to);
  travelled += distance(from, to);
  view.x -= (to.x - from.x) / view.scale / pointers.size;
  view.y -= (to.y - from.y) / view.scale / pointers.size;
  if (other) {
    const between = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
    zoomMap(distance(to, other) / distance(from, other) || 1, between);
  }
  hideTooltip();
  redrawMap();
}

canvas.onpointerdown = (pointer) => {
  if (!pointers.size) travelled = 0;
  pointers.set(pointer.pointerId, pixelOf(pointer));
  canvas.setPointerCapture(pointer.pointerId);
};
canvas.onpointermove = (pointer) => (pointers.has(pointer.pointerId) ? dragMap(pointer) : describeMark(pointer));
canvas.onpointerup = canvas.onpointercancel = (pointer) => pointers.delete(pointer.pointerId);
canvas.onpointerleave = hideTooltip;
canvas.onclick = (pointer) => travelled < 5 && clickMap(pixelOf(pointer));

// A reader who is scrolling the page is not caught by the map as it passes under the pointer.
let lastScroll = -Infinity;
document.onscroll = (scroll) => (lastScroll = scroll.timeStamp);
canvas.onwheel = (wheel) => {
  if (wheel.timeStamp - lastScroll < 400) return;
  wheel.preventDefault();
  zoomMap(2 ** (-Math.max(-150, Math.min(150, wheel.deltaY)) / 200), pixelOf(wheel));
};
byId("zoom-in").onclick = () => zoomMap(2);
byId("zoom-out").onclick = () => zoomMap(0.5);
byId("zoom-fit").onclick = fitMap;
new ResizeObserver(redrawMap).observe(canvas);
