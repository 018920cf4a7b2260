// The timeline: bars for the posts per period. A click or a drag filters by time, and the bars then get finer.
"use strict";

const timeline = byId("timeline");
const formatClock = timeFormat({ timeStyle: "short" });
const formatDayOfYear = timeFormat({ day: "numeric", month: "short" });

/** A period has the `start` of the one that holds a time, the start of the `next`, and a `format`. */
function fixedPeriod(name, seconds, format) {
  return {
    name,
    seconds,
    format,
    start: (time) => Math.floor(time / seconds) * seconds,
    next: (start) => start + seconds,
  };
}

function calendarPeriod(name, months, format) {
  const shifted = (time, periods) => {
    const date = new Date(time * 1000);
    date.setUTCMonth((Math.floor(date.getUTCMonth() / months) + periods) * months, 1);
    return date.setUTCHours(0, 0, 0) / 1000;
  };
  return {
    name,
    seconds: months * 30.4 * 86400,
    format,
    start: (time) => shifted(time, 0),
    next: (time) => shifted(time, 1),
  };
}

// Each is made of whole ones of the one before, so counts add up exactly.
const PERIODS = [
  fixedPeriod("minute", 60, formatMinute),
  fixedPeriod("10 minutes", 600, formatMinute),
  fixedPeriod("hour", 3600, formatMinute),
  fixedPeriod("6 hours", 21600, formatMinute),
  fixedPeriod("day", 86400, formatDay),
  calendarPeriod("month", 1, formatMonth),
  calendarPeriod("year", 12, formatYear),
];
const countedPeriods = PERIODS.slice(PERIODS.findIndex(({ name }) => name === data.period));

const PLOT = { left: 44, top: 8, bottom: 22, narrowestBar: 3, tickSpacing: 84 };
const plotted = { bars: [], period: null, barWidth: 0 };

function showTimeline(counts) {
  const chosen = chosenPart("time", counts);
  const undated = chosen.get(null);
  const times = [...counts.time].filter(([time]) => time !== null);
  timeline.replaceChildren();
  plotted.bars = [];
  const notes = undated ? [`not shown: ${plural(undated, "post")} with no time`] : [];
  const room = timeline.clientWidth - PLOT.left;
  if (times.length && room > 0) {
    Object.assign(plotted, barsFor(times, room / PLOT.narrowestBar));
    plotted.barWidth = room / plotted.bars.length;
    drawTimeline();
    notes.unshift(`posts per ${plotted.period.name}, UTC`);
  }
  byId("timeline-note").textContent = notes.join(" · ");
}

/** The finest period of which at most `most` cover the chosen posts, and [{from, to, posts}] for it. */
function barsFor(times, most) {
  const [finest] = countedPeriods;
  const chosen = times.filter(([time]) => filterOn("time")(time));
  let { from, to } = chosen.length ? { from: chosen[0][0], to: finest.next(chosen.at(-1)[0]) } : filters.get("time");
  // A very short range is shown among its neighbours.
  const lacking = Math.max(0, 10 * finest.seconds - (to - from));
  [from, to] = [from - lacking / 2, to + lacking / 2];
  const period = countedPeriods.find(({ seconds }) => (to - from) / seconds <= most) ?? PERIODS.at(-1);
  const posts = new Map();
  for (const [time, count] of lacking ? times : chosen) addTo(posts, period.start(time), count);
  const bars = [];
  for (let start = period.start(from); start < to; start = period.next(start)) {
    bars.push({ from: start, to: period.next(start), posts: posts.get(start) ?? 0 });
  }
  return { period, bars };
}

function isChosen(bar) {
  const range = filters.get("time");
  return !range || (bar.from < range.to && bar.to > range.from);
}

function drawing(tag, attributes, text = "") {
  const made = timeline.appendChild(document.createElementNS(timeline.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return Object.assign(made, { textContent: text });
}

function drawTimeline() {
  const { bars, barWidth } = plotted;
  const base = timeline.clientHeight - PLOT.bottom;
  const top = roundedUp(bars.reduce((most, bar) => Math.max(most, bar.posts), 1));
  const heightOf = (posts) => ((base - PLOT.top) * posts) / top;
  for (const posts of [0, top / 2, top].filter(Number.isInteger)) {
    const y = base - heightOf(posts);
    drawing("line", { x1: PLOT.left, x2: timeline.clientWidth, y1: y, y2: y });
    drawing("text", { x: PLOT.left - 6, y: y + 4, "text-anchor": "end" }, shortCount(posts));
  }
  bars.forEach((bar, at) => {
    if (!bar.posts) return;
    const height = Math.max(2, heightOf(bar.posts));
    const rect = drawing("rect", {
      class: isChosen(bar) ? "bar" : "bar unchosen",
      x: PLOT.left + at * barWidth,
      y: base - height,
      width: barWidth - Math.min(2, barWidth / 5),
      height,
      tabindex: 0,
      role: "button",
      "aria-label": `${rangeName(at, at)}: ${plural(bar.posts, "post")}`,
    });
    rect.onkeydown = ({ key }) => key === "Enter" && filterBars(at, at);
  });
  drawTicks(base);
}

/** The next number that, like its half, is short to write. */
function roundedUp(posts) {
  const unit = 10 ** Math.floor(Math.log10(posts));
  return unit * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((multiple) => multiple * unit >= posts);
}

/** Ticks stand at the starts of the longest period that has two or more in sight, thinned out to fit. */
function drawTicks(base) {
  const { bars, barWidth, period } = plotted;
  const startsOf = (ticked) => [...bars.keys()].filter((at) => ticked.start(bars[at].from) === bars[at].from);
  const ticked = PERIODS.findLast((longer) => longer.seconds > period.seconds && startsOf(longer).length > 2) ?? period;
  const starts = startsOf(ticked);
  const every = Math.ceil((PLOT.tickSpacing * starts.length) / (bars.length * barWidth));
  for (const at of starts.filter((_, number) => number % every === 0)) {
    const [x, time] = [PLOT.left + at * barWidth, bars[at].from];
    const format = ticked.seconds > 86400 ? ticked.format : time % 86400 ? formatClock : formatDayOfYear;
    if (x > timeline.clientWidth - 50) break;
    drawing("line", { class: "tick", x1: x, x2: x, y1: base, y2: base + 16 });
    drawing("text", { x: x + 4, y: base + 15 }, format(time));
  }
}

function rangeName(first, last) {
  const { bars, period } = plotted;
  return period.format.range(bars[first].from, bars[last].to - 1);
}

function filterBars(first, last) {
  const [{ from }, { to }] = [plotted.bars[first], plotted.bars[last]];
  const accepts = (time) => time !== null && time >= from && time < to;
  setFilter("time", { label: rangeName(first, last), from, to, accepts });
}

/** The first and last bar of a drag that ends at the pointer; without a drag, the bar under it, twice. */
function barsUnder(pointer) {
  const x = pointer.clientX - timeline.getBoundingClientRect().left - PLOT.left;
  const at = Math.max(0, Math.min(plotted.bars.length - 1, Math.floor(x / plotted.barWidth)));
  return [Math.min(at, dragStart ?? at), Math.max(at, dragStart ?? at)];
}

const postsIn = (first, last) => sum(plotted.bars.slice(first, last + 1).map((bar) => bar.posts));

let dragStart = null;

timeline.onpointerdown = (pointer) => {
  if (!plotted.bars.length) return;
  [dragStart] = barsUnder(pointer);
  timeline.setPointerCapture(pointer.pointerId);
};
timeline.onpointermove = (pointer) => {
  if (!plotted.bars.length) return;
  const [first, last] = barsUnder(pointer);
  const [x, width] = [PLOT.left + first * plotted.barWidth, (last - first + 1) * plotted.barWidth];
  timeline.querySelector(".brush")?.remove();
  drawing("rect", { class: "brush", x, width, y: 0, height: timeline.clientHeight - PLOT.bottom });
  showTooltip(pointer, plural(postsIn(first, last), "post"), rangeName(first, last));
};
timeline.onpointerup = (pointer) => {
  if (dragStart !== null && postsIn(...barsUnder(pointer))) filterBars(...barsUnder(pointer));
  dragStart = null;
};
timeline.onpointerleave = timeline.onpointercancel = () => {
  dragStart = null;
  timeline.querySelector(".brush")?.remove();
  hideTooltip();
};
