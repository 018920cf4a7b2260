// Making elements, and writing numbers and times. A string only ever enters the page as a text node.
"use strict";

const byId = (id) => document.getElementById(id);

/** element("p.note", {title: "…"}, "text", child): children that are null, false or "" are left out. */
function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

/** Fills `container` with the first `size` items, and a button that adds more. */
function showPaged(container, items, size, make) {
  let shown = 0;
  const more = element("button.more", { onclick: addPage });
  function addPage() {
    more.before(...items.slice(shown, shown + size).map(make));
    shown += size;
    more.textContent = `Show more (${formatCount(items.length - shown)})`;
    if (shown >= items.length) more.remove();
  }
  container.replaceChildren(more);
  addPage();
}

function showTooltip(pointer, heading, ...lines) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(element("b", {}, heading), ...lines.map((line) => element("div", {}, line)));
  tooltip.hidden = false;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  tooltip.style.left = `${Math.min(pointer.clientX + 14, room)}px`;
  tooltip.style.top = `${Math.max(pointer.clientY - tooltip.offsetHeight - 10, 4)}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

document.addEventListener("scroll", hideTooltip, { capture: true });

const formatCount = new Intl.NumberFormat("en").format;
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

function percent(part, whole) {
  const share = (100 * part) / whole;
  if (share > 0 && share < 1) return "under 1%";
  return share > 99 && share < 100 ? "over 99%" : `${Math.round(share)}%`;
}

/** A function from Unix seconds to text. Its `range` takes two times. */
function timeFormat(fields) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...fields });
  const range = (from, to) => format.formatRange(from * 1000, to * 1000);
  return Object.assign((time) => format.format(time * 1000), { range });
}

const formatYear = timeFormat({ year: "numeric" });
const formatMonth = timeFormat({ year: "numeric", month: "short" });
const formatDay = timeFormat({ dateStyle: "medium" });
const formatMinute = timeFormat({ dateStyle: "medium", timeStyle: "short" });
