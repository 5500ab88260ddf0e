// The extraction editor. Python holds the fields; which page and field are on show is known only here.
const AT_A_TIME = 25; // rows in one request, so that a click never waits long for its turn

class Extraction {
  constructor(model, host) {
    Object.assign(this, { model, names: model.get("_names"), fields: [], page: 0, name: null });
    this.cells = new Map(); // by a field's stamp, its cell on each page
    this.marks = {}; // by a field's stamp, its marks on the page in the frame
    this.visited = new Set(); // the cells that "Least certain" has shown
    this.root = mount(host, "tk-extraction");
    this.link = new Link(model, () => this.root.classList.toggle("tk-busy", this.link.busy));
    this.kept = new KeptBar(model, this.link);
    this.view = new PageView((place, item) => this.pick(place, item));
    this.grid = new Grid({
      names: this.names,
      cellAt: (field, page) => this.cellAt(field, page),
      onGo: (page, column) => this.go(page, this.fields[column]?.name),
      onScroll: () => this.fetch(),
      onEnter: () => this.view.element.focus({ preventScroll: true }),
    });
    this.build();
    this.update = () => {
      const column = this.column;
      this.fields = model.get("_state").fields ?? [];
      // After an undo or a removal, a neighbour takes the place of a field that is gone.
      if (!this.field && !this.naming) this.name = (this.fields[column] ?? this.fields.at(-1))?.name ?? null;
      this.cells = new Map(this.fields.map(({ stamp }) => [stamp, this.cells.get(stamp) ?? []]));
      this.fault = "";
      this.draw();
      this.fetch();
    };
    model.on("change:_state", this.update);
    this.revealing = true;
    this.update();
  }

  get column() {
    return this.fields.findIndex(({ name }) => name === this.name);
  }

  get field() {
    return this.fields[this.column];
  }

  cellAt(field, page) {
    return this.cells.get(field.stamp)[page];
  }

  build() {
    const cancel = (box) => {
      box.value = ""; // an empty box changes nothing, and is drawn again
      this.toPage();
      this.draw();
    };
    const onEnter = (action) => (event) =>
      dispatchKey(event, { Enter: action, Escape: () => cancel(event.target) });
    const tick = (text, title, onchange) => {
      const box = html("input", { type: "checkbox", onchange: () => onchange(box.checked) });
      return [box, html("label", { class: "tk-field", title }, box, text)];
    };
    const action = (text, title, onclick) => html("button", { type: "button", title, onclick }, text);
    const here = (ask) => () => this.field && this.change({ ask, page: this.page });
    const turn = (by) => () => this.go(clamp(this.page + by, 0, this.names.length - 1));

    this.tabs = div("tk-tabs");
    this.fresh = html("input", {
      class: "tk-fresh",
      "aria-label": "New field",
      onchange: () => this.add(),
      onkeydown: onEnter(() => this.toPage()),
    });
    this.rename = html("input", {
      "aria-label": "The field's name",
      onchange: () => this.setName("rename", this.rename.value.trim()),
      onkeydown: onEnter(() => this.toPage()),
    });
    const [many, manyLabel] = tick("List", "A page has several values", (on) =>
      this.change({ ask: "many", many: on }),
    );
    this.take = html("select", {
      "aria-label": "Take",
      onchange: () => this.change({ ask: "take", attribute: this.take.value || null }),
    });
    const remove = action("Remove", "Remove this field", () => this.change({ ask: "remove" }));
    this.settings = html(
      "fieldset",
      { class: "tk-top" },
      field("Field", this.rename),
      manyLabel,
      field("Take", this.take),
      remove,
    );

    const [plain, plainLabel] = tick(
      "Plain",
      "Leave out the page's styles, and show what they hide",
      (on) => {
        this.prefersPlain = on;
        this.view.restyle(on);
        this.view.reveal();
      },
    );
    Object.assign(this, { many, plain, title: html("b"), tally: span("tk-muted") });
    this.value = html("input", {
      "aria-label": "The value on this page",
      onkeydown: onEnter(() => {
        const text = this.value.value.trim();
        this.toPage();
        if (text) this.change({ ask: "type", page: this.page, text });
      }),
      onblur: () => this.drawValue(),
    });
    this.wider = action("Wider", "Take more of the text around the value (W)", here("wider"));
    this.confirm = action("Confirm", "What is shown here is right (C)", here("confirm"));
    this.forget = action("Forget", "Forget what you taught on this page (Delete)", here("forget"));
    const none = action("None here", "This page has none (N)", here("none"));
    this.answers = html(
      "fieldset",
      { class: "tk-answers" },
      this.value,
      this.confirm,
      none,
      this.wider,
      this.forget,
    );
    this.doubt = action("Least certain", "Go to the next of the least certain cells (L)", () =>
      this.nextDoubt(),
    );
    this.csv = action("Download CSV", "Save the whole table", () => this.download());
    this.hint = html("div", { class: "tk-hint", role: "status" });

    fill(this.root, {}, [
      this.kept.element,
      div("tk-top", this.tabs, this.fresh, this.kept.history),
      this.settings,
      this.hint,
      div(
        "tk-panes",
        div(
          "tk-pane",
          div(
            "tk-pane-title",
            div(
              "tk-group",
              button("Previous page ([)", turn(-1), icon("M10 3L5 8l5 5")),
              button("Next page (])", turn(1), icon("M6 3l5 5-5 5")),
            ),
            this.title,
            plainLabel,
          ),
          this.view.element,
          this.answers,
        ),
        div("tk-pane", div("tk-pane-title", this.tally, this.doubt, this.csv), this.grid.element),
      ),
      this.view.spoken,
      div("tk-waiting", WAITING),
    ]);
    const keys = {
      ...this.kept.keys,
      c: here("confirm"),
      n: here("none"),
      w: here("wider"),
      Delete: here("forget"),
      Backspace: here("forget"),
      l: () => this.nextDoubt(),
      f: () => this.fresh.focus(),
      t: () => {
        this.value.focus();
        this.value.select();
      },
      "[": turn(-1),
      "]": turn(1),
    };
    this.root.addEventListener("keydown", (event) => {
      if (!event.target.matches("select, input:not([type=checkbox])")) dispatchKey(event, keys);
    });
  }

  toPage() {
    this.view.element.focus({ preventScroll: true });
  }

  // Asks Python to change the selected field.
  change(request, then) {
    const whole = { name: this.name, ...request };
    this.link.send(() => whole, {
      then: (reply) => {
        this.fault = reply.error ?? "";
        this.revealing ||= request.ask === "type";
        then?.(reply);
        this.draw();
        this.fetch();
      },
    });
  }

  add() {
    const name = this.fresh.value.trim();
    this.fresh.value = "";
    this.setName("add", name);
  }

  // The name counts at once, since a click may follow before Python has answered.
  setName(ask, name) {
    if (!name) return this.draw();
    const before = this.name;
    this.naming = true;
    this.change(ask === "add" ? { ask, name } : { ask, to: name }, ({ error }) => {
      this.naming = false;
      if (error) this.name = before;
      this.draw();
      this.grid.reveal();
    });
    if (ask === "add" || !this.fields.some((other) => other.name === name)) this.name = name;
  }

  pick(place, item) {
    this.name ??= "value"; // a click before any field was named
    const page = this.shown;
    this.change(this.field?.many && item ? { ask: "drop", page, item } : { ask: "click", page, ...place });
  }

  go(page, name = this.name) {
    Object.assign(this, { page, name, fault: "", revealing: true });
    this.draw();
    this.grid.reveal();
    this.fetch();
  }

  // Once all cells are here, goes to the least certain one that has not been shown since the last change.
  nextDoubt() {
    this.seeking = this.missing([...this.names.keys()]).length > 0;
    if (this.seeking) return this.fetch();
    const cells = this.fields
      .filter(({ learnt }) => learnt)
      .flatMap((field) => this.cells.get(field.stamp).map((cell, page) => ({ cell, page, name: field.name })))
      .filter(({ cell }) => cell.kind !== "taught")
      .sort((a, b) => a.cell.confidence - b.cell.confidence);
    if (cells.every(({ cell }) => this.visited.has(cell))) this.visited.clear();
    const next = cells.find(({ cell }) => !this.visited.has(cell));
    if (!next) return;
    this.visited.add(next.cell);
    this.go(next.page, next.name);
  }

  download() {
    const save = ({ csv, error }) => {
      this.fault = error ?? "";
      this.draw();
      if (error) return;
      // Excel knows UTF-8 by its byte order mark.
      const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
      html("a", { href, download: "table.csv" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    };
    this.link.send(() => ({ ask: "csv" }), { then: save });
  }

  missing(pages) {
    return pages.filter((page) => this.fields.some((field) => !this.cellAt(field, page)));
  }

  // The most urgent thing that we lack: the rows in view, the page, its marks, and then the other rows.
  wanted() {
    const [page, inView] = [this.page, this.missing(this.grid.inView)];
    if (inView.length) return { ask: "cells", pages: inView };
    if (this.shown !== page) return { ask: "page", page };
    if (this.fields.some(({ stamp }) => !this.marks[stamp])) return { ask: "marks", page };
    const pages = this.missing([...this.names.keys()]).slice(0, AT_A_TIME);
    return pages.length ? { ask: "cells", pages } : null;
  }

  fetch() {
    let request;
    const receive = ({ error, nodes, own, marks, cells = {} }) => {
      if (error) this.fault = error;
      if (nodes) {
        Object.assign(this, { shown: request.page, marks: {} });
        this.view.show(nodes, own, Boolean(this.prefersPlain));
      }
      if (marks) this.marks = marks;
      for (const [stamp, some] of Object.entries(cells))
        request.pages.forEach(
          (page, at) => this.cells.has(stamp) && (this.cells.get(stamp)[page] ??= some[at]),
        );
      this.draw();
      if (this.seeking && !error) this.nextDoubt();
      if (!error) this.fetch();
    };
    this.link.send(() => (request = this.wanted()), { key: "fetch", then: receive });
  }

  draw() {
    const { field, fields } = this;
    const tabs = JSON.stringify([this.name, fields.map(({ name }) => name)]);
    if (tabs !== this.drawnTabs) {
      const tab = ({ name }) =>
        html(
          "button",
          {
            type: "button",
            "aria-pressed": String(name === this.name),
            onclick: () => this.go(this.page, name),
          },
          name,
        );
      redraw(this.tabs, fields.map(tab));
      this.drawnTabs = tabs;
    }
    this.fresh.placeholder = fields.length ? "+ New field" : "Name a field, such as price";
    if (document.activeElement !== this.rename) this.rename.value = this.name ?? "";
    this.many.checked = Boolean(field?.many);
    this.title.textContent = this.names[this.page];
    this.view.element.classList.toggle("tk-stale", this.shown !== this.page);
    this.grid.show(fields, this.page, this.column);
    const marks = this.shown === this.page ? this.marks[field?.stamp] : undefined;
    if (this.shown === this.page && fields.every(({ stamp }) => this.marks[stamp])) this.drawMarks(marks);
    this.plain.checked = this.view.plain;
    this.enable(this.settings, field);
    this.enable(this.answers, field);
    this.enable(this.csv, field);
    this.enable(
      this.doubt,
      fields.some(({ learnt }) => learnt),
    );
    this.enable(this.confirm, field?.learnt);
    if (marks) {
      this.enable(this.wider, marks.values.length && !field.attribute);
      this.enable(this.forget, marks.answered);
    }
    this.drawValue();
    const cells = [...this.cells.values()].flat();
    const unsure = cells.filter(({ kind }) => kind === "unsure").length;
    const state = cells.length < fields.length * this.names.length ? "reading…" : `${unsure} unsure`;
    this.tally.textContent = plural(this.names.length, "page") + (this.doubt.disabled ? "" : `, ${state}`);
    this.hint.classList.toggle("tk-alarm", Boolean(this.fault));
    if (this.fault || marks || !field)
      this.hint.textContent = this.hint.title = this.fault || this.advice(marks);
  }

  // A disabled control would swallow the keys.
  enable(control, usable) {
    if (!usable && control.contains(document.activeElement)) this.toPage();
    control.disabled = !usable;
  }

  drawValue() {
    const marks = this.shown === this.page ? this.marks[this.field?.stamp] : undefined;
    const values = marks?.values ?? [];
    this.value.placeholder = this.field?.many
      ? `${plural(values.length, "item")}; type another`
      : "or type the value";
    if (document.activeElement !== this.value) this.value.value = this.field?.many ? "" : (values[0] ?? "");
  }

  drawMarks(own) {
    const drawn = JSON.stringify([this.page, this.name, this.fields, this.fault]);
    if (drawn !== this.drawnMarks || !this.view.marks.length) {
      this.drawnMarks = drawn;
      this.view.mark(
        this.fields.flatMap(({ name, stamp }) => {
          const [{ taught, found }, active] = [this.marks[stamp], name === this.name];
          return [
            ...taught.map((place) => ({ place, kind: "taught" })),
            ...found.map((place) => ({ place, kind: "found" })),
          ].map((mark, at) => ({ ...mark, active, label: !at && name }));
        }),
      );
      const chosen = this.field?.attribute;
      const attributes = new Map([...(chosen ? [[chosen, ""]] : []), ...(own?.attributes ?? [])]);
      const options = [...attributes].map(([name, value]) =>
        html("option", { value: name }, value ? `${name}: ${value}` : name),
      );
      this.take.replaceChildren(html("option", { value: "" }, "the text"), ...options);
      this.take.value = chosen ?? "";
    }
    if (!this.revealing) return;
    this.revealing = false;
    if (this.view.hides && !this.view.plain) this.view.restyle(true);
    this.view.reveal();
  }

  advice(marks) {
    if (!this.field) return "Name a field, and then click its value on the page.";
    const { name, many, learnt } = this.field;
    if (many && (!learnt || marks.taught.length === 1))
      return `Click ${learnt ? "a second item" : "two items"} of “${name}”, on a page with several.`;
    if (!learnt) return `Click the value of “${name}” on the page, or drag over part of a text.`;
    if (many && marks.taught.length)
      return marks.found.length
        ? "Click an item that is missing. If there are too many, press Confirm and click the wrong ones."
        : "Click an item to add it, or a blue one to take it out.";
    if (marks.answered) return "Check other pages with Least certain, or add the next field.";
    if (!marks.values.length) return `No “${name}” was found here. Click it, or press None here.`;
    return `Is “${name}” right here? Press Confirm, or click the right ${many ? "items" : "value"}.`;
  }

  close() {
    this.model.off("change:_state", this.update);
    for (const part of [this.kept, this.link, this.view, this.grid]) part.close();
  }
}

export default {
  initialize,
  render({ model, el }) {
    const editor = new Extraction(model, el);
    return () => editor.close();
  },
};
