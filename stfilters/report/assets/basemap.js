// The land, its borders and its names. The world is a Mercator square of side 1 that repeats to the east and west.
"use strict";

const world = JSON.parse(byId("world").textContent);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const FONT = getComputedStyle(document.body).fontFamily;

function project({ lon, lat }) {
  const radians = (Math.max(-85, Math.min(85, lat)) * Math.PI) / 180;
  return { x: lon / 360 + 0.5, y: 0.5 - Math.asinh(Math.tan(radians)) / (2 * Math.PI) };
}

/** What the map shows: the world point in the middle, and the world's width in pixels. */
const view = { x: 0.5, y: 0.4, scale: 1000, width: 0, height: 0 };

/** The pixel of that copy of a world point which is nearest to the middle. */
function toScreen({ x, y }) {
  const east = x - view.x - Math.round(x - view.x);
  return { x: view.width / 2 + east * view.scale, y: view.height / 2 + (y - view.y) * view.scale };
}

function toWorld({ x, y }) {
  return { x: view.x + (x - view.width / 2) / view.scale, y: view.y + (y - view.height / 2) / view.scale };
}

const onScreen = ({ x, y }, margin = 0) =>
  x > -margin && y > -margin && x < view.width + margin && y < view.height + margin;

/** An outline is in hundredths of a degree: a first point, then the steps to each next one. */
function shapeOf(outlines) {
  const shape = { path: new Path2D(), west: Infinity, east: -Infinity, north: Infinity, south: -Infinity };
  for (const steps of outlines) {
    for (let at = 0, lon = 0, lat = 0; at < steps.length; at += 2) {
      lon += steps[at];
      lat += steps[at + 1];
      const { x, y } = project({ lon: lon / 100, lat: lat / 100 });
      shape.path[at ? "lineTo" : "moveTo"](x, y);
      [shape.west, shape.east] = [Math.min(shape.west, x), Math.max(shape.east, x)];
      [shape.north, shape.south] = [Math.min(shape.north, y), Math.max(shape.south, y)];
    }
  }
  return shape;
}

const countries = world.countries
  .map((country) => ({ ...country, ...project(country), ...shapeOf(country.outlines) }))
  .sort((a, b) => a.rank - b.rank);
const provinces = world.provinces.map((outline) => shapeOf([outline]));
const lakes = world.lakes.map((outline) => shapeOf([outline]));
const towns = world.towns.map(([name, lon, lat]) => ({ name, ...project({ lon, lat }) }));

function drawLand(pen) {
  pen.fillStyle = colour("sea");
  pen.fillRect(0, 0, view.width, view.height);
  drawShapes(pen, countries, { fill: colour("land") });
  if (view.scale > 2000) drawShapes(pen, provinces, { stroke: colour("province") });
  drawShapes(pen, countries, { stroke: colour("border") });
  drawShapes(pen, lakes, { fill: colour("sea") });
}

function drawShapes(pen, shapes, { fill, stroke }) {
  const [first, last] = [toWorld({ x: 0, y: 0 }), toWorld({ x: view.width, y: view.height })];
  for (let copy = Math.floor(first.x) - 1; copy < last.x + 1; copy++) {
    pen.save();
    pen.scale(view.scale, view.scale);
    pen.translate(copy - first.x, -first.y);
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: 0.8 / view.scale, lineJoin: "round" });
    for (const { path, west, east, north, south } of shapes) {
      if (east + copy < first.x || west + copy > last.x || south < first.y || north > last.y) continue;
      if (fill) pen.fill(path, "evenodd");
      else pen.stroke(path);
    }
    pen.restore();
  }
}

const hitTester = document.createElement("canvas").getContext("2d");

function countryAt(pixel) {
  const { x, y } = toWorld(pixel);
  const holds = (path, copy) => hitTester.isPointInPath(path, x - Math.floor(x) + copy, y, "evenodd");
  return countries.find(({ path }) => [0, -1, 1].some((copy) => holds(path, copy)));
}

/** Writes names where they cover nothing that was claimed before, and each name once. */
class Labels {
  constructor(pen) {
    this.pen = pen;
    this.boxes = [];
    this.written = new Set();
  }

  claim({ x, y }, halfWidth, halfHeight = halfWidth) {
    this.boxes.push({ x, y, halfWidth, halfHeight });
  }

  /** Tries to the right of, left of, below and above a mark of this `radius`; with no radius, on the point itself. */
  write(text, { x, y, radius = 0 }, font, fill, spacing = 0) {
    const bare = text.toUpperCase().replace(" +", "");
    if (this.written.has(bare)) return false;
    const pen = Object.assign(this.pen, { font: `${font} ${FONT}`, textAlign: "center", textBaseline: "middle" });
    const half = pen.measureText(text).width / 2;
    const [side, above] = [radius + half + 4, radius + 9];
    const shifts = radius
      ? [
          [side, 0],
          [-side, 0],
          [0, above],
          [0, -above],
        ]
      : [[0, 0]];
    const spot = shifts.map(([dx, dy]) => ({ x: x + dx, y: y + dy })).find((at) => this.isFree(at, half, spacing));
    if (!spot) return false;
    Object.assign(pen, { strokeStyle: colour("halo"), lineWidth: 3, lineJoin: "round", fillStyle: fill });
    pen.strokeText(text, spot.x, spot.y);
    pen.fillText(text, spot.x, spot.y);
    this.claim(spot, half, 7);
    this.written.add(bare);
    return true;
  }

  isFree({ x, y }, half, spacing) {
    const covers = (box) =>
      Math.abs(box.x - x) < box.halfWidth + half + spacing && Math.abs(box.y - y) < box.halfHeight + 7 + spacing;
    return x > half && x < view.width - half && y > 8 && y < view.height - 8 && !this.boxes.some(covers);
  }
}

function drawLandmarks(pen, labels) {
  const zoom = Math.log2(view.scale / 256);
  const faint = colour("landmark");
  for (const country of countries) {
    if (country.rank < zoom && onScreen(toScreen(country))) {
      labels.write(country.name.toUpperCase(), toScreen(country), "10px", faint, 6);
    }
  }
  if (zoom < 4.2) return;
  for (const town of towns.filter((town) => onScreen(toScreen(town))).slice(0, 30)) {
    const { x, y } = toScreen(town);
    if (labels.isFree({ x, y }, 2, 0) && labels.write(town.name, { x, y, radius: 1 }, "11px", faint, 12)) {
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    }
  }
}
