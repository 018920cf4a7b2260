// Making elements, and the tooltip. A string only ever enters the page as a text node.
"use strict";

const byId = (id) => document.getElementById(id);

/** element("p.note", {title: "…"}, "text", child): children that are null, false, 0 or "" are left out. */
function element(selector, { dataset, ...properties }, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

/** An element of SVG. */
function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const note = (text) => element("p.note", {}, text);

/**
 * Fills `container` with the `first` items, and a button that adds `step` more. `wrap` makes the element that holds
 * the button, for a container that cannot hold one itself.
 */
function showPaged(container, items, make, { first, step = first, wrap = (button) => button }) {
  let shown = 0;
  const button = element("button.action.more", {});
  const end = wrap(button);
  function add(count) {
    const added = items.slice(shown, (shown += count)).map(make);
    end.before(...added);
    button.textContent = `Show more (${formatCount(items.length - shown)})`;
    if (shown >= items.length) end.remove();
    return added;
  }
  // The reader goes on from the first new item, also when the button is gone.
  button.onclick = () => {
    const [next] = add(step);
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus({ preventScroll: true });
  };
  container.replaceChildren(end);
  add(first);
  return container;
}

/** Whether the reader probably points with a finger. report.css has the same condition. */
const byFinger = matchMedia("(max-width: 700px), (pointer: coarse)");

const tooltip = byId("tooltip");
let tooltipAnchor = null;

/** `anchor` is a pointer event, or an element that the tooltip then follows as the page scrolls. */
function showTooltip(anchor, heading, ...lines) {
  tooltip.replaceChildren(element("b", {}, heading), ...lines.map((line) => element("div", {}, line)));
  tooltip.hidden = false;
  tooltipAnchor = anchor;
  placeTooltip();
}

function placeTooltip() {
  const { x, y } = tooltipAnchor.getBoundingClientRect?.() ?? tooltipAnchor;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  tooltip.style.left = `${Math.min(x + 8, room)}px`;
  tooltip.style.top = `${y - tooltip.offsetHeight - 8}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
  tooltipAnchor = null;
}

document.addEventListener("scroll", () => (tooltipAnchor instanceof Element ? placeTooltip() : hideTooltip()));
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
