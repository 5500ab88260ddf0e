// A page, shown as a page. It sits in a frame that may run and load nothing, and that gets no click or key:
// a sheet of glass on top takes those, and carries the boxes around values.
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'";
const FRAME = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><style>
  html { font: 14px/1.4 system-ui, sans-serif; color: #1f2328; }
  html, body { height: auto !important; overflow: visible !important; }
  html, body { visibility: visible !important; opacity: 1 !important; }
  .tk-blank::before { content: "This page has no text."; display: block; padding: 1em; color: #59636e; }
  * { animation: none !important; transition: none !important; pointer-events: auto !important; }
  h1 { font-size: 1.6em; } th { text-align: start; vertical-align: top; }
  a { color: #0b57a4; } pre { white-space: pre-wrap; }
  img:not([src]) { display: inline-block; overflow: hidden; background: #e9edf2; color: #59636e; font-size: 11px; }
  x-form, x-head, x-title, .tk-plain x-meta { display: block; }
  html:not(.tk-plain) :is(x-head, x-title, x-dialog, x-meta),
  x-iframe, x-noembed, x-noframes { display: none; }
  .tk-plain x-head { padding: 8px; background: #f3f5f8; font-size: 12px; overflow-wrap: anywhere; }
  .tk-plain x-meta::before { content: attr(data-says); }
  .tk-plain x-choice { margin-right: 0.5em; }
</style>`;
const PLAIN_ATTRIBUTES = [
  "alt",
  "colspan",
  "rowspan",
  "dir",
  "lang",
  "open",
  "src",
  "type",
  "value",
  "data-says",
];
const CHOICES = ["select", "optgroup", "option", "textarea"]; // a browser draws their text out of our reach
const TEXTLESS = "img, input, x-meta[data-says]";
const DEEPEST = 200; // far deeper nesting would crash the tab
const SMALLEST = 0.7; // a wide page shrinks to this scale, and then scrolls
const IN_WORD = /^(\d\d|[A-Za-zÀ-ӿ]{2})$/;

const within = (box, { x, y }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

class PageView {
  // `onPick(place, item)` gets what was clicked, and the place of the taught item there, if any.
  constructor(onPick) {
    Object.assign(this, { onPick, nodes: [], marks: [], elements: [], plain: false, scale: 1 });
    this.frame = html("iframe", {
      sandbox: "allow-same-origin",
      srcdoc: FRAME,
      tabindex: -1,
      "aria-hidden": "true",
      onload: () => this.build(), // also when JupyterLab moves the cell, which empties the frame
    });
    [this.boxes, this.cursor] = [div("tk-boxes"), div("tk-cursor")];
    this.spoken = html("div", { class: "tk-unseen", role: "status" });
    this.glass = html(
      "div",
      {
        class: "tk-glass",
        onmousedown: (event) => (this.pressed = event.button ? null : this.point(event)),
        onmousemove: (event) => this.aim(this.meant(event)),
        onmouseleave: () => this.aim(null),
        onclick: (event) => event.detail < 2 && this.pick(this.meant(event), this.point(event)),
      },
      this.boxes,
      this.cursor,
    );
    this.sheet = div("tk-sheet", this.frame, this.glass);
    const [back, on] = [() => this.step(-1), () => this.step(1)];
    const take = () => this.pick(this.aimed);
    const keys = { ArrowUp: back, ArrowLeft: back, ArrowDown: on, ArrowRight: on, Enter: take, " ": take };
    this.element = html(
      "div",
      {
        class: "tk-page",
        tabindex: 0,
        role: "application",
        "aria-label": "The page. Arrows move from text to text, and Enter takes one.",
        onkeydown: (event) => dispatchKey(event, keys),
      },
      this.sheet,
    );
    this.observer = new ResizeObserver(() => this.element.clientWidth !== this.width && this.fit());
    this.observer.observe(this.element);
  }

  // `own` lists places at which the page's content may begin.
  show(nodes, own, plain) {
    Object.assign(this, { nodes, own, marks: [], opening: true });
    this.restyle(plain);
  }

  restyle(plain) {
    this.plain = plain;
    this.build();
  }

  build() {
    const page = this.frame.contentDocument;
    // Until FRAME has loaded, the frame holds a blank document, which has no policy.
    if (!page?.head?.querySelector("meta[http-equiv]") || page.readyState !== "complete") return;
    const root = page.documentElement;
    while (page.head.nextSibling) page.head.nextSibling.remove();
    for (const name of root.getAttributeNames()) root.removeAttribute(name);
    Object.assign(this, { page, elements: [], runs: new Map(), places: new Map() });
    const [depths, holders, content] = [[], [], page.createDocumentFragment()];
    for (const [parent, name, more] of this.nodes) {
      if (more === null || typeof more === "number") {
        if (this.plain && holders[parent].localName === "style") continue;
        const text = holders[parent].appendChild(page.createTextNode(name));
        if (more === null) continue;
        this.places.set(text, { node: parent, run: more });
        this.runs.set(`${parent} ${more}`, text);
        continue;
      }
      const tag = this.plain && CHOICES.includes(name) ? "x-choice" : name;
      const element = parent < 0 ? root : holders[parent].appendChild(page.createElement(tag));
      for (const [key, value] of Object.entries(more))
        if (!this.plain || PLAIN_ATTRIBUTES.includes(key)) element.setAttribute(key, value);
      this.places.set(element, { node: this.elements.length });
      this.elements.push(element);
      depths.push(parent < 0 ? 0 : depths[parent] + 1);
      holders.push(
        parent < 0 ? content : depths.at(-1) > DEEPEST && tag !== "style" ? holders[parent] : element,
      );
    }
    root.classList.toggle("tk-plain", this.plain);
    root.classList.toggle("tk-blank", !this.runs.size);
    root.append(content);
    this.unpin();
    this.aim(null);
    this.fit();
  }

  // Nobody can close a banner or scroll a box under the glass, so both join the flow of the page.
  unpin() {
    const styles = this.elements.map((element) => {
      const { position, overflowY } = this.page.defaultView.getComputedStyle(element);
      const pinned = position === "fixed" ? "position: static !important;" : "";
      const scrolls = ["auto", "scroll"].includes(overflowY);
      return pinned + (scrolls ? "height: auto !important; max-height: none !important;" : "");
    });
    styles.forEach((style, node) => style && (this.elements[node].style.cssText += style));
  }

  fit() {
    this.width = this.element.clientWidth;
    if (!this.width || !this.page?.defaultView) return;
    const [root, style] = [this.page.documentElement, this.frame.style];
    Object.assign(style, { width: `${this.width}px`, height: "100px" });
    const width = Math.max(root.scrollWidth, this.width);
    style.width = `${width}px`;
    const height = root.scrollHeight + 20;
    this.scale = Math.max(SMALLEST, this.width / width);
    Object.assign(style, { height: `${height}px`, transform: `scale(${this.scale})` });
    this.sheet.style.width = `${Math.floor(width * this.scale)}px`;
    this.sheet.style.height = `${height * this.scale}px`;
    this.mark(this.marks);
    if (this.opening) {
      const [start] = this.own.flatMap((place) => this.rectanglesOf(place));
      this.scrollTo(start ?? new DOMRect(), 0.1);
    }
    this.opening = false;
    if (this.wanted) this.reveal();
  }

  // The rectangles of an element, a text or a range, in the page's own pixels.
  rectangles(target) {
    if (target.nodeType === Node.TEXT_NODE) {
      const range = this.page.createRange();
      range.selectNodeContents(target);
      target = range;
    }
    return [...target.getClientRects()].filter((box) => box.width > 1 && box.height > 1);
  }

  point({ clientX, clientY }) {
    const { left, top } = this.glass.getBoundingClientRect();
    return { x: (clientX - left) / this.scale, y: (clientY - top) / this.scale };
  }

  // What the mouse means: the text that it has dragged over, or else what lies under it.
  meant(event) {
    if (!this.elements.length) return null;
    const [from, to] = [event.buttons || event.type === "click" ? this.pressed : null, this.point(event)];
    const dragged = from && Math.hypot(to.x - from.x, to.y - from.y) > 6 && this.selection(from, to);
    if (dragged) return dragged;
    const part = this.partAt(to);
    if (part) return part.nodeType === Node.TEXT_NODE ? this.sentence(part) : part;
    // A click beside the text of a cell means the cell, but one on the page's margin means nothing.
    const element = this.page.elementFromPoint(to.x, to.y);
    return this.places.has(element) && !element.matches("html, body") && element.textContent.length < 1000
      ? element
      : null;
  }

  // The text or picture at a point, also where something transparent lies over it.
  partAt(point) {
    const under = (part) => this.places.has(part) && this.rectangles(part).some((box) => within(box, point));
    for (const element of this.page.elementsFromPoint(point.x, point.y)) {
      if (element.matches(TEXTLESS)) return element;
      const text = [...element.childNodes].find((part) => part.nodeType === Node.TEXT_NODE && under(part));
      if (text) return text;
    }
    return null;
  }

  // A text that goes on after a link or a bold word is taken whole, unless captions part it.
  sentence(text) {
    const parent = text.parentNode;
    const runs = [...parent.childNodes].filter((part) => this.places.get(part)?.run !== undefined);
    const inline = (child) =>
      child.localName !== "br" &&
      this.page.defaultView.getComputedStyle(child).display === "inline" &&
      this.places.has(child);
    const captioned = [...parent.childNodes].some((part) => /:\s*$/.test(part.textContent));
    return runs.length > 1 && !captioned && [...parent.children].every(inline) ? parent : text;
  }

  // The text between two points, grown to whole words.
  selection(...points) {
    const ends = points.map(({ x, y }) => {
      const caret = this.page.caretPositionFromPoint?.(x, y) ?? this.page.caretRangeFromPoint?.(x, y);
      return [caret?.offsetNode ?? caret?.startContainer, caret?.offset ?? caret?.startOffset];
    });
    if (ends.some(([node]) => node?.nodeType !== Node.TEXT_NODE)) return null;
    const range = this.page.createRange();
    range.setStart(...ends[0]);
    if (range.comparePoint(...ends[1]) < 0) ends.reverse();
    let [[first, start], [last, end]] = ends;
    while (start && IN_WORD.test(first.data.slice(start - 1, start + 1))) start--;
    while (end && IN_WORD.test(last.data.slice(end - 1, end + 1))) end++;
    range.setStart(first, start);
    range.setEnd(last, end);
    return String(range).trim() ? range : null;
  }

  pick(target, point) {
    if (!target) return;
    const holder = target.commonAncestorContainer;
    if (holder) return this.onPick({ ...this.places.get(holder), text: String(target) });
    const [first] = this.rectangles(target);
    point ??= first && { x: first.left + 1, y: first.top + first.height / 2 };
    const hit = ({ active, kind, place }) =>
      active && kind === "taught" && this.rectanglesOf(place).some((box) => within(box, point));
    this.onPick(this.places.get(target), point && this.marks.find(hit)?.place);
  }

  // Moves the keyboard's cursor. It starts from the field's value if that is in view, or else from the top.
  step(by) {
    if (!this.elements.length) return;
    const stops = [...this.places.keys()].filter(
      (part) => (part.nodeType === Node.TEXT_NODE || part.matches(TEXTLESS)) && this.rectangles(part).length,
    );
    let at = stops.indexOf(this.stop) + by;
    if (!this.stop || !this.inView(this.rectangles(this.stop)[0])) {
      const value = this.value();
      const onValue = (part) =>
        value && within(this.rectangles(part)[0], { x: value.left + 2, y: value.top + 4 });
      at = this.inView(value) ? stops.findIndex(onValue) : -1;
      if (at < 0) at = stops.findIndex((part) => this.inView(this.rectangles(part)[0]));
    }
    const stop = stops[clamp(at, 0, stops.length - 1)];
    if (!stop) return;
    this.aim(stop.nodeType === Node.TEXT_NODE ? this.sentence(stop) : stop);
    this.stop = stop;
    this.spoken.textContent = this.aimed.textContent || stop.alt || stop.value || stop.dataset.says;
    this.bringIntoView(this.rectangles(stop)[0]);
  }

  aim(target) {
    Object.assign(this, { aimed: target, stop: null });
    this.cursor.replaceChildren(...(target ? this.rectangles(target) : []).map((box) => this.box(box)));
  }

  rectanglesOf({ node, run, text, attribute }) {
    const whole = run === null ? this.elements[node] : this.runs.get(`${node} ${run}`);
    return whole ? this.rectangles((text && !attribute && this.part(whole, text)) || whole) : [];
  }

  // The range in `whole` that spells the text, however that is spaced.
  part(whole, text) {
    const letters = [];
    for (const part of this.runs.values())
      if (whole.contains(part))
        for (const { index } of part.data.matchAll(/\S/g)) letters.push([part, index]);
    const wanted = text.replace(/\s/g, "");
    const at = letters
      .map(([part, index]) => part.data[index])
      .join("")
      .indexOf(wanted);
    if (at < 0) return null;
    const [range, [last, end]] = [this.page.createRange(), letters[at + wanted.length - 1]];
    range.setStart(...letters[at]);
    range.setEnd(last, end + 1);
    return range;
  }

  box({ left, top, width, height }, attributes = {}) {
    const [x, y, w, h] = [left, top, width, height].map((length) => length * this.scale);
    return html("div", { ...attributes, style: `left:${x}px; top:${y}px; width:${w}px; height:${h}px` });
  }

  // A mark has a `place`, a `kind`, perhaps a `label`, and says whether it is of the `active` field.
  mark(marks) {
    this.marks = marks;
    const crowded = ({ right, top }) =>
      right * this.scale > this.width - 80 ||
      [10, 30].some((far) => this.partAt({ x: right + far, y: top + 8 }));
    const boxes = marks.flatMap(({ place, kind, label, active }) =>
      this.rectanglesOf(place).map((box, line) =>
        this.box(box, {
          "data-kind": kind,
          "data-label": !line && label,
          "data-above": Boolean(!line && label) && crowded(box),
          class: active && "tk-active",
        }),
      ),
    );
    this.boxes.replaceChildren(...boxes);
  }

  // The first rectangle of the active field's values.
  value() {
    return this.marks.filter(({ active }) => active).flatMap(({ place }) => this.rectanglesOf(place))[0];
  }

  // Whether the page's own styles hide the active field's values.
  get hides() {
    const box = this.value();
    const unseen = !box || box.right < 0 || box.bottom < 0;
    return Boolean(this.width && this.elements.length) && unseen && this.marks.some(({ active }) => active);
  }

  reveal() {
    this.wanted = !this.width || !this.elements.length; // then it waits for the frame
    if (!this.wanted) this.bringIntoView(this.value());
  }

  inView(box) {
    if (!box) return false;
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    const [x, y] = [box.left * this.scale - scrollLeft, box.top * this.scale - scrollTop];
    return x > -2 && x < clientWidth - 40 && y > -2 && y < clientHeight - 40;
  }

  bringIntoView(box) {
    if (box && !this.inView(box)) this.scrollTo(box, 0.3);
  }

  // Not `scrollIntoView`, which would move the notebook too.
  scrollTo(box, share) {
    const { clientHeight, clientWidth } = this.element;
    const left = box.right * this.scale > clientWidth ? box.left * this.scale - clientWidth / 4 : 0;
    this.element.scrollTo(left, box.top * this.scale - clientHeight * share);
  }

  close() {
    this.observer.disconnect();
  }
}
