// Lights the element under the pointer or the keyboard's cursor in every value, and shows its index arithmetic.
import { evaluate, holds } from "./expressions.js";
import { Grid } from "./grid.js";
import { form, on } from "./state.js";

const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const reading = document.getElementById("reading");

let scene = null;
let cursor = { column: 0, row: 0 };

const allGrids = () => (scene ??= [...form.querySelectorAll(".grid")].map((element) => new Grid(element)));
export const gridOf = (target) => allGrids().find((grid) => grid.pitch && grid.element === target.closest(".grid"));

/** The element, and each one that it is read from, back to an input. */
function trail(grid, index) {
  const steps = [{ grid, index, working: index.map(String), link: "" }];
  for (let read; (read = grid.reads.find(({ when }) => holds(when, index)));) {
    const own = index;
    grid = allGrids().find((other) => other.key === read.from && other.side === grid.side);
    index = read.at.map((terms) => evaluate(terms, own));
    const working = read.text.map((text) => text.replace(/\{(\d+)\}/g, (_, dim) => own[dim]));
    steps.push({ grid, index, working, link: read.copied ? "  = " : "  from " });
  }
  return steps;
}

function originOf(grid, cell) {
  const origin = trail(grid, grid.indexAt(cell)).at(-1);
  return `${origin.grid.key}:${origin.index}`;
}

function cellsFrom(grid, origin) {
  grid.byOrigin ??= Map.groupBy(grid.cells(), (cell) => originOf(grid, cell));
  return grid.byOrigin.get(origin) ?? [];
}

function describe({ grid, index, working, link }) {
  const numbers = index.join(", ");
  const sums = working.join(", ");
  return `${link}${grid.name}[${sums}]${sums === numbers ? "" : ` = [${numbers}]`}`;
}

function clear() {
  for (const path of form.querySelectorAll(".lit")) path.remove();
  reading.textContent = "";
}

function follow(pointed, cell) {
  clear();
  const origin = originOf(pointed, cell);
  const furthest = new Map();
  for (const grid of allGrids()) {
    const cells = cellsFrom(grid, origin);
    if (!cells.length) continue;
    grid.light(cells);
    furthest.set(grid.side, trail(grid, grid.indexAt(grid === pointed ? cell : cells[0])));
  }
  const trails = [...furthest].filter(([side, steps]) => steps.length > 1 || side === pointed.side);
  const heading = (side) => (trails.length > 1 ? `${side}: ` : "");
  reading.textContent = trails.map(([side, steps]) => heading(side) + steps.map(describe).join("\n")).join("\n");
}

function followCursor(grid, [right, down] = [0, 0]) {
  const within = (place, cells) => Math.max(0, Math.min(place, cells.length - 1));
  cursor = { column: within(cursor.column + right, grid.columns), row: within(cursor.row + down, grid.rows) };
  follow(grid, cursor);
}

form.addEventListener("pointermove", (event) => {
  const grid = !event.buttons && event.target.closest(".grid") && gridOf(event.target);
  const cell = grid && grid.cellUnder(event);
  if (cell?.over) follow(grid, cell);
  else if (reading.textContent) clear();
});

form.addEventListener("click", (event) => {
  const grid = event.target.closest(".grid") && gridOf(event.target);
  if (grid) follow(grid, (cursor = grid.cellUnder(event)));
});

form.addEventListener("focusin", ({ target }) => {
  const grid = target.matches(".grid:focus-visible") && gridOf(target);
  if (grid) followCursor(grid);
});

form.addEventListener("keydown", (event) => {
  const grid = event.key in MOVES && event.target.matches(".grid") && gridOf(event.target);
  if (!grid) return;
  event.preventDefault();
  followCursor(grid, MOVES[event.key]);
});

form.addEventListener("focusout", clear);
form.addEventListener("pointerout", ({ pointerType }) => pointerType === "mouse" && clear());
on("replying", clear);
on("replied", () => (scene = null));
