// The timeline: bars for the posts per period. A click, a drag or the Enter key filters by time, and they get finer.
"use strict";

const timeline = byId("timeline");
const plot = timeline.firstElementChild;
const PLOT = { left: 34, top: 8, bottom: 22, tickSpacing: 70, barForMouse: 6, barForFinger: 28 };
const plotted = { bars: [], period: null, barWidth: 0 };

/** The bars that the reader is pointing out: from the one at `start` to the one at `end`, in either direction. */
const brush = { start: 0, end: 0, isDragged: false };

function showTimeline(counts) {
  const isInTime = testOf("time");
  const times = [...counts.time].filter(([time]) => time !== null);
  const kept = times.filter(([time]) => isInTime(time));
  const undated = isInTime(null) && counts.time.get(null);
  timeline.hidden = !kept.length;
  plot.replaceChildren();
  plotted.bars = [];
  const room = timeline.clientWidth - PLOT.left;
  if (room > 0) {
    const most = Math.floor(room / (byFinger.matches ? PLOT.barForFinger : PLOT.barForMouse));
    Object.assign(plotted, barsFor(times, kept, most));
    plotted.barWidth = room / plotted.bars.length;
    drawTimeline();
    brush.start = brush.end = plotted.bars.findIndex(({ posts }) => posts);
    describeBrush();
  }
  byId("timeline-note").textContent = joined([
    plotted.bars.length ? `posts per ${plotted.period.name}` : "no post here has a time",
    kept.length && formatDay.range(kept[0][0], kept.at(-1)[0]),
    undated && `not shown: ${plural(undated, "post")} with no time`,
  ]);
}

/** The period, and [{from, to, posts}] for it. A bar reaches no further than the filter whose posts it counts. */
function barsFor(times, kept, most) {
  const [finest] = countedPeriods;
  let [from, to] = [kept[0][0], finest.next(kept.at(-1)[0])];
  // A very short range is shown among its neighbours.
  const margin = Math.max(0, Math.floor((Math.min(10, most) - (to - from) / finest.seconds) / 2)) * finest.seconds;
  [from, to] = [from - margin, to + margin];
  const period = periodFor(from, to, most);
  const limits = chosen.time && !margin ? chosenRange() : { from: -Infinity, to: Infinity };
  const posts = new Map();
  for (const [time, count] of margin ? times : kept) addTo(posts, period.start(time), count);
  const bars = startsOf(period, from, to).map((start) => ({
    from: Math.max(start, limits.from),
    to: Math.min(period.next(start), limits.to),
    posts: posts.get(start) ?? 0,
  }));
  return { period, bars };
}

const baseLine = () => timeline.clientHeight - PLOT.bottom;
const leftOf = (at) => PLOT.left + at * plotted.barWidth;

function drawTimeline() {
  const { bars, barWidth } = plotted;
  const [base, range] = [baseLine(), chosenRange()];
  const top = roundedUp(Math.max(1, ...bars.map(({ posts }) => posts)));
  const heightOf = (posts) => ((base - PLOT.top) * posts) / top;
  for (const posts of [0, top / 2, top].filter(Number.isInteger)) {
    const y = base - heightOf(posts);
    plot.append(
      drawing("line", { x1: PLOT.left, x2: "100%", y1: y, y2: y }),
      drawing("text", { x: PLOT.left - 6, y: y + 4, "text-anchor": "end" }, shortCount(posts)),
    );
  }
  bars.forEach(({ from, to, posts }, at) => {
    const height = Math.max(2, heightOf(posts));
    const shape = { x: leftOf(at), y: base - height, width: barWidth - Math.min(2, barWidth / 5), height };
    const isChosen = !chosen.time || (from < range.to && to > range.from);
    if (posts) plot.append(drawing("rect", { class: isChosen ? "bar" : "bar unchosen", ...shape }));
  });
  drawTicks(base);
  plot.append(drawing("rect", { class: "brush", y: 0, height: base }));
}

/** Ticks stand at the starts of the finest period that leaves room for their names. */
function drawTicks(base) {
  const { bars, barWidth, period } = plotted;
  const [from, to] = [period.start(bars[0].from), period.next(bars.at(-1).from)];
  const pixels = (seconds) => (seconds * bars.length * barWidth) / (to - from);
  const hasRoom = ({ seconds }) => seconds >= period.seconds && pixels(seconds) >= PLOT.tickSpacing * 0.7;
  const ticked = PERIODS.find(hasRoom) ?? period;
  let last = -Infinity;
  for (const time of startsOf(ticked, from, to)) {
    const x = PLOT.left + pixels(time - from);
    if (time < from || x > timeline.clientWidth - 44 || x - last < PLOT.tickSpacing * 0.8) continue;
    plot.append(
      drawing("line", { class: "tick", x1: x, x2: x, y1: base, y2: base + 16 }),
      drawing("text", { x: x + 4, y: base + 15 }, ticked.format(time)),
    );
    last = x;
  }
}

function brushed() {
  const [first, last] = [Math.min(brush.start, brush.end), Math.max(brush.start, brush.end)];
  const bars = plotted.bars.slice(first, last + 1);
  return { first, last, from: bars[0].from, to: bars.at(-1).to, posts: sum(bars.map(({ posts }) => posts)) };
}

/** Shades the brushed bars, and says what they hold to a screen reader, and if `aloud` in the tooltip too. */
function describeBrush(aloud = false) {
  const { first, last, from, to, posts } = brushed();
  const shade = plot.querySelector(".brush");
  shade.setAttribute("x", leftOf(first));
  shade.setAttribute("width", leftOf(last + 1) - leftOf(first));
  const words = [plural(posts, "post"), rangeText(from, to)];
  Object.assign(timeline, { ariaValueMax: plotted.bars.length - 1, ariaValueNow: brush.end });
  timeline.ariaValueText = words.join(", ");
  if (aloud) showTooltip(shade, ...words);
}

function filterBrushed() {
  const { from, to, posts } = brushed();
  if (posts) choose({ time: `${stampOf(from)}/${stampOf(to)}` });
}

function moveBrush(end, keepsStart) {
  brush.end = end;
  if (!keepsStart) brush.start = end;
  describeBrush(true);
}

function barUnder(pointer) {
  const x = pointer.clientX - timeline.getBoundingClientRect().left - PLOT.left;
  return Math.max(0, Math.min(plotted.bars.length - 1, Math.floor(x / plotted.barWidth)));
}

timeline.onpointerdown = (pointer) => {
  if (pointer.button) return;
  moveBrush(barUnder(pointer), false);
  brush.isDragged = true;
  timeline.setPointerCapture(pointer.pointerId);
};
timeline.onpointermove = (pointer) => moveBrush(barUnder(pointer), brush.isDragged);
timeline.onpointerup = () => {
  if (brush.isDragged) filterBrushed();
  brush.isDragged = false;
};
timeline.onpointerleave =
  timeline.onpointercancel =
  timeline.onblur =
    () => {
      brush.isDragged = false;
      hideTooltip();
    };
timeline.onfocus = () => describeBrush(timeline.matches(":focus-visible"));

// The arrows skip the periods that have no post. Every other key, and Tab above all, is left to the browser.
timeline.onkeydown = (press) => {
  const filled = [...plotted.bars.keys()].filter((at) => plotted.bars[at].posts);
  const end = {
    ArrowLeft: filled.findLast((at) => at < brush.end) ?? brush.end,
    ArrowRight: filled.find((at) => at > brush.end) ?? brush.end,
    Home: filled[0],
    End: filled.at(-1),
  }[press.key];
  const filters = press.key === "Enter" || press.key === " ";
  if (press.altKey || press.ctrlKey || press.metaKey || (end === undefined && !filters)) return;
  press.preventDefault();
  if (filters) filterBrushed();
  else moveBrush(end, press.shiftKey);
};
