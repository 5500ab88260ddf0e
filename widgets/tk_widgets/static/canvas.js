// One tree, drawn from the boxes of tk_lib.layout, with panning, zooming and a selected box.
const HALF = 12; // half a box's height
const PADDING = 8;
const SMALLEST = 0.62; // a tree shrinks this far to be seen whole; further only if the user asks
const LEGIBLE = 0.85; // the scale of a tree that cannot be seen whole anyway

function drawBoxes(view) {
  const edges = view.parents.map((up, box) =>
    svg("path", {
      class: view.hidden[box] ? "tk-edge tk-folded" : "tk-edge",
      d: up < 0 ? "" : `M${view.x[up]} ${view.y[up] + HALF}L${view.x[box]} ${view.y[box] - HALF}`,
    }),
  );
  const boxes = view.nodes.map((node, box) =>
    svg(
      "g",
      {
        class: view.hidden[box] ? "tk-node tk-folded" : "tk-node",
        "data-node": node,
        transform: `translate(${view.x[box]},${view.y[box]})`,
      },
      svg("rect", { x: -view.widths[box] / 2, y: -HALF, width: view.widths[box], height: 2 * HALF, rx: 8 }),
      svg("text", { y: 4.5 }, view.texts[box]),
    ),
  );
  return { edges, boxes };
}

class Canvas {
  // `hooks`: press(box, event) on a node, unfold(node) on a folded box, and hover(box).
  constructor(name, hooks) {
    Object.assign(this, { hooks, selected: 0, scale: 1, left: 0, top: 0, steered: false, fitted: false });
    this.scene = svg("g");
    this.surface = svg("svg", { class: "tk-surface" }, this.scene);
    this.speech = html("span", { class: "tk-unseen", "aria-live": "polite" });
    this.zoomKeys = { "-": () => this.zoom(0.8), "+": () => this.zoom(1.25), 0: () => this.fit() };
    const tools = [
      button("Zoom out (-)", this.zoomKeys["-"], icon("M3 8h10")),
      button("Zoom in (+)", this.zoomKeys["+"], icon("M3 8h10M8 3v10")),
      button("Fit (0)", this.zoomKeys[0], icon("M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4")),
    ];
    for (const tool of tools) tool.tabIndex = -1; // they have keys, and Tab should reach the other tree soon
    const attributes = { class: "tk-canvas", tabindex: 0, role: "application", "aria-label": name };
    this.element = html("div", attributes, this.surface, div("tk-zoom", tools), this.speech);

    this.surface.addEventListener("pointerdown", (event) => this.press(event));
    this.surface.addEventListener("pointermove", (event) => hooks.hover?.(this.boxAt(event)));
    this.surface.addEventListener("pointerleave", () => hooks.hover?.(-1));
    this.surface.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the notebook
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 150), this.pointer(event));
    });
    this.resizes = new ResizeObserver(() => this.view && this.frame());
    this.resizes.observe(this.element);
  }

  show(view) {
    const node = this.view ? this.node : 0;
    Object.assign(this, { view }, drawBoxes(view));
    this.scene.replaceChildren(svg("g", {}, this.edges), svg("g", {}, this.boxes));
    this.selected = this.boxOf(node);
    this.paint("tk-selected", [this.boxes[this.selected]]);
    this.frame();
    this.reveal(this.selected);
  }

  get node() {
    return this.view.nodes[this.selected];
  }

  get onFold() {
    return this.view.hidden[this.selected] > 0;
  }

  // The box that shows a node, or that it is folded into.
  boxOf(node) {
    return Math.max(
      0,
      this.view.nodes.findLastIndex((first) => first <= node),
    );
  }

  select(box) {
    if (!this.boxes[box]) return;
    this.selected = box;
    this.paint("tk-selected", [this.boxes[box]]);
    this.speech.textContent = this.view.texts[box];
    this.reveal(box);
  }

  // Arrow keys: to the parent, to the first child, or along the level.
  step(direction) {
    const { parents, y } = this.view;
    const at = this.selected;
    const targets = {
      ArrowUp: parents[at],
      ArrowDown: parents.indexOf(at),
      ArrowLeft: y.findLastIndex((level, box) => box < at && level === y[at]),
      ArrowRight: y.indexOf(y[at], at + 1),
    };
    this.select(targets[direction]);
  }

  // The keys that move about. `inTurn` holds a step back until earlier requests are answered.
  keys(inTurn) {
    const arrows = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
    const steps = arrows.map((key) => [key, () => inTurn(() => this.step(key))]);
    return { ...Object.fromEntries(steps), ...this.zoomKeys, "=": this.zoomKeys["+"] };
  }

  paint(name, elements) {
    for (const old of this.scene.querySelectorAll(`.${name}`)) old.classList.remove(name);
    for (const element of elements) element.classList.add(name);
  }

  // Lights occurrences, each a list of nodes with its root first. An edge that skips nodes is dashed.
  light(occurrences) {
    const [lit, stretched] = [[], []];
    for (const nodes of occurrences) {
      const boxes = new Set(nodes.map((node) => this.boxOf(node)));
      const root = Math.min(...boxes);
      for (const box of boxes) {
        const path = [];
        for (let at = box; at > root && (at === box || !boxes.has(at)); at = this.view.parents[at]) {
          path.push(this.edges[at]);
        }
        lit.push(this.boxes[box], ...path);
        if (path.length > 1) stretched.push(...path);
      }
    }
    this.paint("tk-lit", lit);
    this.paint("tk-stretched", stretched);
    if (occurrences.length) this.reveal(this.boxOf(occurrences[0][0]));
  }

  pointer(event) {
    const { left, top } = this.surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  // A box's centre, in the canvas's own pixels.
  centre(box) {
    return [this.left + this.view.x[box] * this.scale, this.top + this.view.y[box] * this.scale];
  }

  // The nearest box within `reach` of the pointer, or -1.
  boxAt(event, reach = 2) {
    const [px, py] = this.pointer(event);
    const [x, y] = [(px - this.left) / this.scale, (py - this.top) / this.scale];
    let found = -1;
    this.view.widths.forEach((width, box) => {
      const away = Math.max(
        Math.abs(x - this.view.x[box]) - width / 2,
        Math.abs(y - this.view.y[box]) - HALF,
      );
      if (away < reach) [found, reach] = [box, away];
    });
    return found;
  }

  press(event) {
    if (event.button !== 0) return;
    const box = this.boxAt(event);
    this.element.focus({ preventScroll: true });
    if (box >= 0 && this.view.hidden[box]) return this.hooks.unfold(this.view.nodes[box]);
    if (box >= 0) return this.hooks.press(box, event);
    const [left, top] = [this.left - event.clientX, this.top - event.clientY];
    this.track(event, (move) => {
      this.steered = true;
      this.place(this.scale, left + move.clientX, top + move.clientY);
    });
  }

  // Follows a press that turns into a drag. `onEnd` gets no event if the drag was cancelled.
  track(start, onMove, onEnd = () => {}) {
    const stop = new AbortController();
    const on = (name, listener) => this.surface.addEventListener(name, listener, { signal: stop.signal });
    let moved = false;
    const end = (event) => {
      stop.abort();
      if (moved) onEnd(event);
    };
    this.surface.setPointerCapture(start.pointerId);
    on("pointermove", (event) => {
      moved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 4;
      if (moved) onMove(event);
    });
    on("pointerup", end);
    on("pointercancel", () => end());
  }

  place(scale, left, top) {
    Object.assign(this, { scale, left, top });
    this.scene.setAttribute("transform", `translate(${left},${top}) scale(${scale})`);
    this.hooks.moved?.();
  }

  get size() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  // Forgets the user's panning and zooming, which were meant for another tree.
  release() {
    Object.assign(this, { steered: false, fitted: false });
  }

  // Shows the whole tree, unless that is too small to read: then the part around the selection.
  frame() {
    const [width, height] = this.size;
    if (!width || this.steered) return;
    const whole = Math.min(
      (width - 2 * PADDING) / this.view.width,
      (height - 2 * PADDING) / this.view.height,
    );
    const fits = this.fitted || (whole >= SMALLEST && !this.view.hidden.some(Boolean));
    const scale = clamp(whole, fits ? 0 : LEGIBLE, 1.15);
    // The root stays at the top, so that a tree does not jump when it grows.
    const around = (room, extent, focus) =>
      Math.min(PADDING, Math.max(room / 2 - focus * scale, room - PADDING - extent * scale));
    const spare = width - this.view.width * scale;
    const left =
      spare >= 2 * PADDING ? spare / 2 : around(width, this.view.width, this.view.x[this.selected]);
    this.place(scale, left, around(height, this.view.height, this.view.y[this.selected]));
  }

  fit() {
    Object.assign(this, { steered: false, fitted: true });
    this.frame();
  }

  // Around the pointer if there is one, and else around the selection.
  zoom(factor, pointer) {
    if (!pointer) this.reveal(this.selected);
    const [x, y] = pointer ?? this.centre(this.selected);
    const scale = clamp(this.scale * factor, Math.min(this.scale, 0.05), 3);
    const ratio = scale / this.scale;
    this.steered = true;
    this.place(scale, x - (x - this.left) * ratio, y - (y - this.top) * ratio);
    if (!pointer) this.reveal(this.selected);
  }

  reveal(box) {
    const [[x, y], [width, height]] = [this.centre(box), this.size];
    const [sideways, upright] = [(this.view.widths[box] / 2) * this.scale, HALF * this.scale];
    // A box that is cut by the edge is only nudged in; one that is out of sight comes to the middle.
    const shift = (at, half, room) => (at < 0 || at > room ? room / 2 : clamp(at, half + 5, room - half - 5)) - at;
    const [dx, dy] = [shift(x, sideways, width), shift(y, upright, height)];
    if (width && (dx || dy)) this.place(this.scale, this.left + dx, this.top + dy);
  }

  close() {
    this.resizes.disconnect();
  }
}
