// Moves and resizes a slice by pointer or keyboard. It only says where the slice should be; the server edits the input.
import { gridOf } from "./follow.js";
import { form, send } from "./requests.js";

const KEYS = { ArrowLeft: [-1n, 0n], ArrowRight: [1n, 0n], ArrowDown: [0n, -1n], ArrowUp: [0n, 1n] };

let drag = null;
let keyed = null; // where the keys have put a dim, ahead of the replies
let anchored = null;

const clamp = (value, low, high) => (value < low || high < low ? low : value > high ? high : value);

function sliceOf(element) {
  const { number, dims } = JSON.parse(element.dataset.slice);
  const asNumbers = (dim) => Object.fromEntries(Object.entries(dim).map(([name, text]) => [name, BigInt(text)]));
  return { number, dims: dims.map(asNumbers) };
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

const actionFor = (number, dims) =>
  `slice:${number}:${dims.map(({ dim, offset, size }) => `${dim}:${offset}:${size}`).join(":")}`;

form.addEventListener("pointerdown", (event) => {
  const grid = event.button === 0 && event.target.closest("[data-slice]") && gridOf(event.target);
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
    sent: actionFor(slice.number, slice.dims),
  };
});

addEventListener("pointermove", (event) => {
  if (!drag) return showCursor(event);
  const { grid, start, moving, number, dims, toScreen } = drag;
  const index = grid.indexAt(grid.cellUnder(event, toScreen));
  drag.begun ||= String(index) !== String(start);
  const place = (part) =>
    moving ? moved(part, index[part.dim] - start[part.dim]) : spanning(part, start[part.dim], index[part.dim]);
  const action = actionFor(number, dims.map(place));
  if (drag.begun && action !== drag.sent) send((drag.sent = action), { latestOnly: true });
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

form.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(key in KEYS) || !target.matches(".handle") || event.altKey) return;
  event.preventDefault();
  const { number, dims } = sliceOf(target.closest("figure").querySelector("[data-slice]"));
  const ahead = form.ariaBusy === "true" && keyed?.id === target.id;
  const part = ahead ? keyed.part : dims.find(({ dim }) => dim === BigInt(target.dataset.dim));
  const [distance, growth] = KEYS[key];
  keyed = { id: target.id, part: resized(moved(part, distance), part.size + growth) };
  send(actionFor(number, [keyed.part]), { latestOnly: ahead });
});

// The verdict above the grid changes height as the slice moves. Scroll so that the grid stays under the pointer.
form.addEventListener("reslice:replying", ({ detail: { action } }) => {
  const held = drag?.grid.element ?? document.activeElement.closest(".grid, .handle, [data-slider]");
  anchored =
    /^(slide|slice):/.test(action) && held?.isConnected ? { id: held.id, top: held.getBoundingClientRect().top } : null;
});

form.addEventListener("reslice:replied", () => {
  const held = anchored && document.getElementById(anchored.id);
  if (!held) return;
  for (const scroller of [document.getElementById("detail"), window])
    scroller.scrollBy(0, held.getBoundingClientRect().top - anchored.top);
});
