// C(a, b) for every pair of nodes: a row for each node of tree a, a column for each node of tree b.
const SHADE = [27, 135, 201];
const NEGATIVE_SHADE = [224, 134, 0];
const DIGIT = 5.8; // pixels
const LISTED = 4;

class HeatMap {
  // `onPoint` gets a pair of nodes or null, and `onOpen` a pair.
  constructor(onPoint, onOpen) {
    Object.assign(this, { onPoint, onOpen, cursor: [0, 0] });
    this.pixels = html("canvas");
    this.overlay = svg("svg");
    this.caption = div("tk-heat-caption");
    this.scale = div("tk-heat-scale tk-muted");
    this.largest = div("tk-heat-largest");
    const move = (down, right) => () => {
      const [row, column] = this.cursor;
      this.point([
        clamp(row + down, 0, this.rows.length - 1),
        clamp(column + right, 0, this.columns.length - 1),
      ]);
    };
    const open = () => onOpen(this.cursor);
    const keys = {
      ArrowUp: move(-1, 0),
      ArrowDown: move(1, 0),
      ArrowLeft: move(0, -1),
      ArrowRight: move(0, 1),
      Enter: open,
      " ": open,
    };
    this.grid = html(
      "div",
      {
        class: "tk-heat",
        tabindex: 0,
        role: "application",
        "aria-label": "Heat map. Arrow keys move, and Enter opens a pair's arithmetic.",
        onkeydown: (event) => dispatchKey(event, keys),
        onfocus: () => this.grid.matches(":focus-visible") && move(0, 0)(),
        onblur: () => this.point(null),
        onpointermove: (event) => this.point(this.pairAt(event)),
        onpointerleave: () => this.point(null),
        onclick: (event) => this.pairAt(event) && onOpen(this.pairAt(event)),
      },
      this.pixels,
      this.overlay,
    );
    this.element = div("", this.grid, div("tk-heat-foot", this.caption, this.scale), this.largest);
    this.resizes = new ResizeObserver(() => {
      if (this.logs && this.element.clientWidth !== this.room) requestAnimationFrame(() => this.arrange());
    });
    this.resizes.observe(this.element);
  }

  // `logs` holds the natural logarithms of the values' sizes, row by row, and `negative` lists cells.
  show({ rows, columns, negative, ends: [smallest, largest] }, logs) {
    Object.assign(this, { rows, columns, logs, peak: largest, negative: new Set(negative) });
    Object.assign(this.pixels, { width: columns.length, height: rows.length });
    const image = new ImageData(columns.length, rows.length);
    const strength = (log) => (largest > smallest ? (log - smallest) / (largest - smallest) : 1);
    const floor = logs.length > 10000 ? 110 : 50; // tiny cells need more colour to be seen
    logs.forEach((log, at) => {
      if (log === -Infinity) return;
      image.data.set(this.negative.has(at) ? NEGATIVE_SHADE : SHADE, 4 * at);
      image.data[4 * at + 3] = floor + (215 - floor) * strength(log);
    });
    this.pixels.getContext("2d").putImageData(image, 0, 0);
    redraw(
      this.scale,
      largest === undefined ? "all zero" : [fromLog(smallest, 3), span("tk-ramp"), fromLog(largest, 3)],
    );
    this.arrange();
  }

  // Labels and numbers are written in when the cells are large enough for them.
  arrange() {
    const { rows, columns } = this;
    this.room = this.element.clientWidth;
    const margin = (labels) => Math.min(76, 10 + 6.5 * Math.max(...labels.map((label) => label.length)));
    const sides = (left) => [
      Math.min(54, (this.room - left - 2) / columns.length),
      Math.min(32, 290 / rows.length),
    ];
    const labelled = Math.min(...sides(margin(rows))) >= 10;
    const left = labelled ? margin(rows) : 1;
    this.cell = labelled
      ? sides(left)
      : [Math.min(10, (this.room - 2) / columns.length), Math.min(10, 290 / rows.length)];
    const [wide, high] = this.cell.map((side) => Math.max(side, 0));
    this.pixels.style.imageRendering = Math.min(wide, high) < 1 ? "auto" : "pixelated"; // drop no cell
    const upright = margin(columns) - 8 < wide;
    const top = labelled ? (upright ? 18 : margin(columns)) : 1;
    const [width, height] = [wide * columns.length, high * rows.length];
    Object.assign(this.pixels.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    fill(this.overlay, { width: left + width + 1, height: top + height + 1 }, []);

    const marks = [];
    let blank = Infinity; // cells up to this logarithm get no number
    if (labelled) {
      const short = (label) => (label.length > 10 ? `${label.slice(0, 9)}…` : label);
      const lines = [
        ...rows.map((_, i) => `M0 ${i * high}h${width}`),
        ...columns.map((_, j) => `M${j * wide} 0v${height}`),
      ];
      marks.push(svg("path", { class: "tk-heat-lines", d: lines.join("") }));
      rows.forEach((label, i) =>
        marks.push(svg("text", { x: -5, y: (i + 0.5) * high, "text-anchor": "end" }, short(label))),
      );
      columns.forEach((label, j) => {
        const transform = `translate(${(j + 0.5) * wide},${upright ? -9 : -5}) rotate(${upright ? 0 : -90})`;
        marks.push(svg("text", { transform, "text-anchor": upright ? "middle" : "start" }, short(label)));
      });
      // A number is shortened, then squeezed. If it still does not fit, no smaller one is written either.
      const texts = Array.from(this.logs, (log, at) =>
        log === -Infinity ? "" : this.sign(at) + cellText(log, wide - DIGIT * this.sign(at).length),
      );
      blank = Math.max(...this.logs.filter((_, at) => DIGIT * texts[at].length > 1.4 * wide));
      this.logs.forEach((log, at) => {
        if (log <= blank) return;
        const [x, y] = [((at % columns.length) + 0.5) * wide, (Math.floor(at / columns.length) + 0.5) * high];
        const squeezed = DIGIT * texts[at].length > wide && { textLength: wide - 1, lengthAdjust: "spacingAndGlyphs" };
        marks.push(svg("text", { class: "tk-heat-number", x, y, ...squeezed }, texts[at]));
      });
    }
    redraw(this.largest, blank > -Infinity && this.listLargest());
    this.opened = svg("rect", { class: "tk-heat-opened" });
    this.pointed = svg("rect", { class: "tk-heat-pointed" });
    const frame = svg("rect", { class: "tk-heat-lines", width, height });
    this.overlay.replaceChildren(
      svg("g", { transform: `translate(${left},${top})` }, frame, marks, this.opened, this.pointed),
    );
    this.markOpened(this.openedPair);
    this.describe(null);
  }

  sign(at) {
    return this.negative.has(at) ? "-" : "";
  }

  equation(at, digits) {
    const [row, column] = [this.rows[Math.floor(at / this.columns.length)], this.columns[at % this.columns.length]];
    return `C(${row}, ${column}) = ${this.sign(at)}${fromLog(this.logs[at], digits)}`;
  }

  // Where cells are too small for their numbers, the largest are listed, with the sum of the rest.
  listLargest() {
    const { logs, columns } = this;
    const top = [];
    let sum = 0; // as a multiple of the largest cell, since it may be past any float
    const add = (at) => (sum += (this.sign(at) ? -1 : 1) * Math.exp(logs[at] - this.peak));
    logs.forEach((log, at) => {
      if (log === -Infinity) return;
      if (top.length === LISTED && log <= logs[top.at(-1)]) return add(at);
      top.push(at);
      top.sort((one, other) => logs[other] - logs[one]);
      if (top.length > LISTED) add(top.pop());
    });
    const cells = top.map((at) => {
      const pair = [Math.floor(at / columns.length), at % columns.length];
      const [point, leave] = [() => this.point(pair), () => this.point(null)];
      const actions = { onpointerenter: point, onfocus: point, onpointerleave: leave, onblur: leave };
      return html("button", { type: "button", onclick: () => this.onOpen(pair), ...actions }, this.equation(at, 3));
    });
    const others = `${sum < 0 ? "-" : ""}${fromLog(Math.log(Math.abs(sum)) + this.peak, 3)}`;
    const rest = sum !== 0 && span("tk-muted", `All other cells: ${others}`);
    return top.length > 0 && [span("tk-muted", "Largest:"), cells, rest];
  }

  pairAt(event) {
    const { left, top } = this.pixels.getBoundingClientRect();
    const [row, column] = [
      Math.floor((event.clientY - top) / this.cell[1]),
      Math.floor((event.clientX - left) / this.cell[0]),
    ];
    return row in this.rows && column in this.columns ? [row, column] : null;
  }

  outline(rectangle, pair) {
    const [wide, high] = this.cell;
    const [width, height] = this.cell.map((side) => (pair ? Math.max(side, 6) : 0));
    const [row, column] = pair ?? [0, 0];
    fill(
      rectangle,
      { x: (column + 0.5) * wide - width / 2, y: (row + 0.5) * high - height / 2, width, height },
      [],
    );
  }

  markOpened(pair) {
    this.outline(this.opened, (this.openedPair = pair));
  }

  point(pair) {
    this.cursor = pair ?? this.cursor;
    this.outline(this.pointed, pair);
    this.describe(pair);
    this.onPoint(pair);
  }

  describe(pair) {
    this.caption.textContent = pair
      ? this.equation(pair[0] * this.columns.length + pair[1], 4)
      : "Rows: tree a. Columns: tree b.";
  }

  close() {
    this.resizes.disconnect();
  }
}

// The most exact form of a number that fits a cell, or else the shortest.
function cellText(log, room) {
  const forms = [3, 2, 1].map((digits) => fromLog(log, digits).replace(/^0\./, ".").replace("+", ""));
  if (Math.abs(log) < 700) forms.push(Math.exp(log).toExponential(0).replace("+", ""));
  const shortest = forms.reduce((best, form) => (form.length < best.length ? form : best));
  return forms.slice(room > 40 ? 0 : 1).find((form) => DIGIT * form.length <= room) ?? shortest;
}

// The map can have a million cells, so their values travel as numbers and are printed here.
function fromLog(log, digits) {
  const power = Math.floor(log / Math.LN10 + 1e-12);
  if (log === -Infinity) return "0";
  if (power >= -4 && power < 6) return String(Number(Math.exp(log).toPrecision(Math.max(digits, power + 1))));
  return `${Number(Math.exp(log - power * Math.LN10).toPrecision(digits))}e${power > 0 ? "+" : ""}${power}`;
}
