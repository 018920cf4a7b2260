// A toll over time: as a small line for the list of incidents, and as a chart for a card.
"use strict";

const hasCourse = (slot) => slot?.history?.length > 1;

/**
 * The steps of its history, each with an `x` and a `y` in percent of the drawing, and the line through them. The last
 * figure still stands, so the line runs on a little. Steps that have no time are spread evenly.
 */
function courseOf({ history }, top) {
  const times = history.map(({ time }) => secondsOf(time));
  const length = times.at(-1) - times[0];
  const isTimed = length > 0 && !times.some(isNaN);
  const steps = history.map((step, at) => ({
    ...step,
    time: times[at],
    x: 92 * (isTimed ? (times[at] - times[0]) / length : at / (history.length - 1)),
    y: 100 - (100 * step.value) / top,
  }));
  const line = `M0,100 ${steps.map(({ x, y }) => `H${x} V${y}`).join(" ")} H100`;
  const box = { viewBox: "0 0 100 100", preserveAspectRatio: "none", class: "course", "aria-hidden": true };
  const picture = drawing(
    "svg",
    box,
    drawing("path", { class: "area", d: `${line} V100` }),
    drawing("path", { d: line }),
  );
  return { steps, isTimed, picture };
}

const highest = ({ history }) => Math.max(1, ...history.map(({ value }) => value));
const sparkline = (slot) => courseOf(slot, highest(slot)).picture;
const stepTime = ({ time }) => (isNaN(time) ? "no time" : formatMinute(time));

function tollChart(slot) {
  const top = roundedUp(highest(slot));
  const { steps, isTimed, picture } = courseOf(slot, top);
  const placed = (made, { x, y }) => {
    Object.assign(made.style, { left: `${x}%`, top: `${y}%` });
    return made;
  };
  const dots = steps.map((step) => {
    const words = [figureText(step, slot.unit), `from ${stepTime(step)}`, plural(step.witnesses, "post")];
    const onmouseenter = ({ target }) => showTooltip(target, ...words);
    return placed(element("i", { onmouseenter, onmouseleave: hideTooltip }), step);
  });
  const figures = labelled(steps).map((step) => placed(element("b", {}, formatCount(step.value)), step));
  const ends = isTimed ? [steps[0], steps.at(-1)].map(stepTime) : ["in the order of the posts"];
  return element(
    "figure.chart",
    {},
    element("div.plot", { ariaHidden: true }, picture, ...dots, ...figures),
    element("figcaption", {}, ...ends.map((end) => element("span", {}, end))),
    stepList(steps, slot.unit),
  );
}

/** The steps that get their figure written beside them: the last, and then the best backed that have room. */
function labelled(steps) {
  const kept = [];
  for (const step of [steps.at(-1), ...[...steps].sort((a, b) => b.witnesses - a.witnesses)]) {
    if (kept.every(({ x, y }) => Math.abs(x - step.x) > 12 || Math.abs(y - step.y) > 16)) kept.push(step);
  }
  return kept;
}

function stepList(steps, unit) {
  const row = (step) => {
    const cells = [stepTime(step), figureText(step, unit), plural(step.witnesses, "post")];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  };
  const heading = element("summary.action", {}, `All ${plural(steps.length, "step")}`);
  return element("details.steps", {}, heading, element("table", {}, ...steps.map(row)));
}

/** The next number that, like its half, is short to write. */
function roundedUp(number) {
  const unit = 10 ** Math.floor(Math.log10(number));
  return unit * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((multiple) => multiple * unit >= number);
}
