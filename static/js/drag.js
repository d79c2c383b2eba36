// Moves and resizes a slice by pointer or keyboard. It only says where the slice should be; the server edits the input.
import { gridOf } from "./follow.js";
import { isCurrent, send, sendLatest } from "./requests.js";
import { form, on } from "./state.js";

const NUDGES = { ArrowLeft: "<", ArrowRight: ">", ArrowDown: "-", ArrowUp: "+" };

let drag = null;
let anchored = null;
let keyGesture = null; // a key that is held down makes one entry in the undo history

const clamp = (value, low, high) => (value < low || high < low ? low : value > high ? high : value);

function sliceOf(element) {
  const { place, dims } = JSON.parse(element.dataset.slice);
  const asNumbers = (dim) => Object.fromEntries(Object.entries(dim).map(([name, text]) => [name, BigInt(text)]));
  return { place, dims: dims.map(asNumbers) };
}

function takes({ dim, offset, size, stride }, index) {
  return index[dim] >= offset && index[dim] <= offset + (size - 1n) * stride;
}

function moved(part, distance) {
  return { ...part, offset: clamp(part.offset + distance, 0n, part.extent - 1n - (part.size - 1n) * part.stride) };
}

function resized(part, size) {
  return part.resizable
    ? { ...part, size: clamp(size, 1n, (part.extent - 1n - part.offset) / part.stride + 1n) }
    : part;
}

function spanning(part, from, to) {
  if (!part.resizable) return moved(part, to - part.offset);
  const [low, high] = from < to ? [from, to] : [to, from];
  return resized({ ...part, offset: low }, (high - low) / part.stride + 1n);
}

const actionFor = (place, dims) =>
  `slice:${dims.map(({ dim, offset, size }) => `${dim}:${offset}:${size}`).join(":")} ${place}`;

/** A finger scrolls the page, unless the button under the grid says otherwise. */
function mayDrag({ button, pointerType, target }) {
  const figure = target.closest("[data-slice]")?.closest("figure");
  const allowed = pointerType === "mouse" || figure?.querySelector("[data-touch]").ariaPressed === "true";
  return button === 0 && figure && allowed && isCurrent();
}

form.addEventListener("click", ({ target }) => {
  if ("touch" in target.dataset) target.ariaPressed = String(target.ariaPressed !== "true");
});

form.addEventListener("pointerdown", (event) => {
  const grid = mayDrag(event) && gridOf(event.target);
  const cell = grid && grid.cellUnder(event);
  if (!cell?.over) return;
  const slice = sliceOf(grid.element);
  const start = grid.indexAt(cell);
  const moving = !event.shiftKey && slice.dims.every((part) => takes(part, start));
  // Replies redraw the grid during the drag, so it goes by the geometry that it started with.
  drag = {
    ...slice,
    grid,
    start,
    moving,
    toScreen: grid.svg.getScreenCTM(),
    gesture: Symbol("drag"),
    sent: actionFor(slice.place, slice.dims),
  };
});

addEventListener("pointermove", (event) => {
  if (!drag) return showCursor(event);
  const { grid, start, moving, place, dims, toScreen, gesture } = drag;
  const index = grid.indexAt(grid.cellUnder(event, toScreen));
  drag.begun ||= String(index) !== String(start);
  const placed = (part) =>
    moving ? moved(part, index[part.dim] - start[part.dim]) : spanning(part, start[part.dim], index[part.dim]);
  const action = actionFor(place, dims.map(placed));
  if (drag.begun && action !== drag.sent) sendLatest((drag.sent = action), { gesture });
});

for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (drag = null));

function showCursor(event) {
  const grid = event.target.closest?.("[data-slice]") && gridOf(event.target);
  if (!grid) return;
  const index = grid.indexAt(grid.cellUnder(event));
  grid.element.classList.toggle(
    "over-slice",
    sliceOf(grid.element).dims.every((part) => takes(part, index)),
  );
}

// The server applies keys to the input as it is by then, which may be ahead of the picture.
form.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(key in NUDGES) || !target.matches(".handle") || event.altKey) return;
  event.preventDefault();
  const { place } = sliceOf(target.closest("figure").querySelector("[data-slice]"));
  const [start, end] = [`nudge:${target.dataset.dim}:`, ` ${place}`];
  const merge = (earlier) =>
    earlier.startsWith(start) && earlier.endsWith(end) && earlier.slice(0, -end.length) + NUDGES[key] + end;
  if (!event.repeat) keyGesture = Symbol("key");
  send(start + NUDGES[key] + end, { merge, gesture: keyGesture });
});

// The verdict above the grid changes height as the slice moves. Scroll so that the grid stays under the pointer.
on("replying", ({ action }) => {
  const held = drag?.grid.element ?? document.activeElement.closest(".grid, .handle, [data-slider]");
  const follows = /^(slide|slice|nudge):/.test(action) && held?.isConnected;
  anchored = follows ? { id: held.id, top: held.getBoundingClientRect().top } : null;
});

on("replied", () => {
  const held = anchored && document.getElementById(anchored.id);
  if (!held) return;
  for (const scroller of [document.getElementById("detail"), window])
    scroller.scrollBy(0, held.getBoundingClientRect().top - anchored.top);
});
