// The geometry of one drawn grid: which element lies where.
function cellsOf({ ticks }) {
  return ticks.reduce((cells, indices) => cells.flatMap((cell) => indices.map((i) => [...cell, BigInt(i)])), [[]]);
}

function nearest(starts, position) {
  return Math.max(
    starts.findLastIndex((start) => start <= position),
    0,
  );
}

export class Grid {
  constructor(element) {
    Object.assign(this, JSON.parse(element.dataset.grid), { element, svg: element.querySelector("svg") });
    this.side = element.closest("[data-side]").dataset.side;
    [this.columns, this.rows] = this.pitch ? [cellsOf(this.across), cellsOf(this.down)] : [[], []];
  }

  indexAt({ column, row }) {
    const index = [];
    this.across.dims.forEach((dim, level) => (index[dim] = this.columns[column][level]));
    this.down.dims.forEach((dim, level) => (index[dim] = this.rows[row][level]));
    return index;
  }

  *cells() {
    for (let row = 0; row < this.rows.length; row++) {
      for (let column = 0; column < this.columns.length; column++) yield { column, row };
    }
  }

  /** The nearest cell, and whether the pointer is over the grid at all. */
  cellUnder({ clientX, clientY }, toScreen = this.svg.getScreenCTM()) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toScreen.inverse());
    const [lefts, tops] = [this.across.starts, this.down.starts];
    const over = x >= 0 && y >= 0 && x < lefts.at(-1) + this.pitch && y < tops.at(-1) + this.pitch;
    return { column: nearest(lefts, x), row: nearest(tops, y), over };
  }

  light(cells) {
    const side = this.pitch - 1;
    const squares = cells.map(
      ({ column, row }) => `M${this.across.starts[column]} ${this.down.starts[row]}h${side}v${side}h-${side}z`,
    );
    const path = document.createElementNS(this.svg.namespaceURI, "path");
    path.setAttribute("class", "lit");
    path.setAttribute("d", squares.join(""));
    this.svg.append(path);
  }
}
