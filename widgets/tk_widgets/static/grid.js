// The table of all pages. Only the rows in view are drawn, so thousands of pages cost no more than ten.
const ROW = 24; // pixels, as in extraction.css
const FOLDERS = /\S*\/(?=[^\s/]+\/?(\s|$))/g; // addresses differ at their ends

// Children that would look the same stay, or a screen reader would read them out again.
function renew(element, children) {
  const same = children.every((child, at) => child.isEqualNode(element.children[at] ?? null));
  if (!same || children.length !== element.children.length) element.replaceChildren(...children);
}

class Grid {
  // `cellAt(field, page)` gives a cell if Python has sent it. `onGo(page, column)` selects one.
  constructor({ names, cellAt, onGo, onScroll, onEnter }) {
    Object.assign(this, { names, cellAt, onGo, fields: [], page: 0, column: -1, id: uniqueId() });
    const move = (down, right) => () =>
      onGo(
        clamp(this.page + down, 0, names.length - 1),
        clamp(this.column + right, 0, this.fields.length - 1),
      );
    const keys = {
      ArrowUp: move(-1, 0),
      ArrowDown: move(1, 0),
      ArrowLeft: move(0, -1),
      ArrowRight: move(0, 1),
      PageUp: move(-10, 0),
      PageDown: move(10, 0),
      Home: move(-Infinity, 0),
      End: move(Infinity, 0),
      Enter: onEnter,
    };
    [this.head, this.rows] = [html("div", { class: "tk-grid-head", role: "row" }), div("tk-grid-rows")];
    this.rows.style.height = `${names.length * ROW}px`;
    const moved = () => {
      this.draw();
      onScroll();
    };
    this.element = html(
      "div",
      {
        class: "tk-grid",
        tabindex: 0,
        role: "grid",
        "aria-label": "The values of all pages",
        "aria-rowcount": names.length + 1,
        "aria-activedescendant": this.id,
        onkeydown: (event) => dispatchKey(event, keys),
        onscroll: moved,
        // Not on click: the rows may be drawn again before the button comes up.
        onmousedown: ({ target }) => {
          const { page, column } = target.closest("[data-column]")?.dataset ?? {};
          if (!column) return;
          this.element.focus({ preventScroll: true });
          onGo(Number(page ?? this.page), column < 0 ? this.column : Number(column));
        },
      },
      this.head,
      this.rows,
    );
    const longest = names.reduce((most, name) => Math.max(most, name.length), 0);
    this.element.style.setProperty("--tk-names", `${clamp(longest * 7.5 + 22, 60, 150)}px`);
    this.observer = new ResizeObserver(moved);
    this.observer.observe(this.element);
  }

  get inView() {
    const first = Math.floor(this.element.scrollTop / ROW);
    return [...this.names.keys()].slice(first, first + Math.ceil(this.element.clientHeight / ROW));
  }

  show(fields, page, column) {
    Object.assign(this, { fields, page, column });
    this.element.style.setProperty("--tk-columns", fields.length);
    this.draw();
  }

  draw() {
    const heading = (text, column) =>
      html(
        "div",
        {
          role: "columnheader",
          "data-column": column,
          class: column >= 0 && column === this.column && "tk-active",
        },
        text,
      );
    renew(this.head, [heading("page", -1), ...this.fields.map(({ name }, at) => heading(name, at))]);
    renew(
      this.rows,
      this.inView.map((page) => this.row(page)),
    );
  }

  row(page) {
    const [name, selected] = [this.names[page], String(page === this.page)];
    return html(
      "div",
      { role: "row", "aria-rowindex": page + 2, "aria-selected": selected, style: `top:${page * ROW}px` },
      html("div", { role: "rowheader", "data-page": page, "data-column": -1, title: name }, name),
      this.fields.map((field, column) => this.cell(field, page, column)),
    );
  }

  cell(field, page, column) {
    const { text, count, kind } = this.cellAt(field, page) ?? { text: "…", kind: "waiting" };
    const selected = page === this.page && column === this.column;
    const none = field.learnt || kind === "taught" ? span("tk-none", "none") : "";
    return html(
      "div",
      {
        role: "gridcell",
        id: selected && this.id,
        class: selected && "tk-active",
        "data-page": page,
        "data-column": column,
        "data-kind": kind,
        title: text,
      },
      field.many && count > 0 && span("tk-count", count),
      (field.attribute ? text.replace(FOLDERS, "…/") : text) || none,
    );
  }

  // Scrolls the selected cell into view, clear of the headings, and leaves the notebook where it is.
  reveal() {
    const { element } = this;
    const top = this.page * ROW;
    const far = top < element.scrollTop - ROW || top > element.scrollTop + element.clientHeight;
    if (far) element.scrollTop = top - element.clientHeight / 3;
    else element.scrollTop = clamp(element.scrollTop, top + 2 * ROW - element.clientHeight, top);
    const [names, heading] = [this.head.firstChild, this.head.children[this.column + 1]];
    const right = heading.offsetLeft + heading.offsetWidth - element.clientWidth;
    element.scrollLeft = clamp(element.scrollLeft, right, heading.offsetLeft - names.offsetWidth);
    this.draw();
  }

  close() {
    this.observer.disconnect();
  }
}
