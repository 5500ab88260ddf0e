// The kernel's settings. Each kernel's button also shows its value, for comparison.
class Controls {
  constructor(editor, kinds) {
    this.editor = editor;
    this.kinds = kinds.map(({ kind, name, help }) => {
      const [value, bar] = [span("tk-kind-value tk-detail", "\u00a0"), span("tk-bar tk-detail")];
      const onclick = () => this.change({ kind });
      const element = html(
        "button",
        { type: "button", "data-kind": kind, title: help, onclick },
        span("", name),
        value,
        bar,
      );
      return { kind, element, value, bar };
    });
    this.sliders = {
      decay: this.slider("decay", "Decay λ", { min: 0.01, max: 1, step: 0.01 }),
      gap: this.slider("gap", "Gap", { min: 0.01, max: 1, step: 0.01 }),
      degree: this.slider("degree", "Degree", { min: 1, max: 5, step: 1 }),
    };
    this.normalize = html("input", {
      type: "checkbox",
      onchange: () => this.change({ normalize: this.normalize.checked }),
    });
    this.mutations = new MutationTable((mutations, gesture) => this.change({ mutations }, gesture));
    const sliders = Object.values(this.sliders).map(({ element }) => element);
    this.settings = html(
      "fieldset",
      { class: "tk-settings" },
      sliders,
      field("Normalise", this.normalize),
      this.mutations.toggle,
    );
    this.choice = div(
      "tk-kinds",
      this.kinds.map(({ element }) => element),
    );
    this.element = div("tk-controls", this.choice, this.settings, this.mutations.element);
  }

  slider(name, title, range) {
    let gesture;
    const shown = span("tk-number");
    const input = html("input", {
      type: "range",
      name,
      ...range,
      oninput: () => {
        shown.textContent = input.value;
        this.change({ [name]: input.valueAsNumber }, (gesture ??= uniqueId()));
      },
      onchange: () => (gesture = undefined),
    });
    return { input, shown, element: field(title, input, shown) };
  }

  change(changes, gesture) {
    this.editor.link.send(() => ({ ask: "settings", changes, gesture }), { key: gesture });
  }

  show(settings) {
    for (const { kind, element } of this.kinds) element.setAttribute("aria-pressed", kind === settings.kind);
    for (const [name, { input, shown }] of Object.entries(this.sliders)) {
      if (settings[name] > input.max) input.max = settings[name];
      input.value = settings[name];
      shown.textContent = Number(settings[name].toPrecision(3));
    }
    this.sliders.gap.element.hidden = settings.kind !== "partial";
    this.normalize.checked = settings.normalize;
    this.settings.disabled = !settings.kind;
    this.mutations.show(settings);
  }

  compare(values = {}) {
    for (const { kind, value, bar } of this.kinds) {
      value.textContent = values[kind]?.text ?? "–";
      bar.style.width = `${100 * (values[kind]?.share ?? 0)}%`;
    }
  }
}

// Rows of (fragment's label, tree's label, score). A row counts once it is complete.
class MutationTable {
  constructor(onChange) {
    Object.assign(this, { onChange, typed: "[]", received: "[]", open: false });
    this.rows = div("tk-mutation-rows");
    this.note = span("tk-muted");
    const add = button(
      "Add a mutation",
      () => this.addRow(["", "", 0.5]).querySelector("input").focus(),
      "+ add",
    );
    this.element = div("tk-mutations", this.note, this.rows, add);
    this.toggle = button("Mutation scores", () => this.setOpen(!this.open));
  }

  setOpen(open) {
    this.open = open;
    this.element.hidden = !open || this.toggle.hidden;
    this.toggle.setAttribute("aria-expanded", open);
  }

  addRow([source, seen, score]) {
    const gesture = uniqueId();
    const input = (name, value, more) =>
      html("input", { "aria-label": name, value, oninput: () => this.send(gesture), ...more });
    const remove = () => {
      this.toggle.focus();
      row.remove();
      this.send();
    };
    const row = div(
      "tk-mutation",
      input("Label in the fragment", source, { placeholder: "fragment" }),
      "→",
      input("Label in the tree", seen, { placeholder: "tree" }),
      input("Score", score, { type: "number", min: 0, max: 1, step: "any", required: "" }),
      button("Remove this mutation", remove, "×"),
    );
    this.rows.append(row);
    return row;
  }

  send(gesture) {
    const rows = [...this.rows.children].map((row) =>
      [...row.querySelectorAll("input")].map((input) => input.value),
    );
    const complete = rows
      .filter((row) => row.every(Boolean))
      .map(([source, seen, score]) => [source, seen, Number(score)]);
    this.typed = JSON.stringify(complete);
    this.onChange(complete, gesture);
  }

  show({ mutations, mutable, other_similarity }) {
    this.toggle.hidden = !mutable;
    this.toggle.textContent = other_similarity
      ? "Similarity"
      : `Mutations${mutations.length ? ` · ${mutations.length}` : ""}`;
    this.note.textContent = other_similarity
      ? "This kernel's similarity comes from Python. A mutation added here replaces it."
      : "A fragment's label may stand for another in the tree, at a score from 0 to 1.";
    // Rows are redrawn only for a change made elsewhere, so that half-typed ones survive.
    const now = JSON.stringify(mutations);
    const changed = now !== this.received && now !== this.typed;
    this.received = now;
    if (changed) {
      this.typed = now;
      redraw(this.rows);
      for (const row of mutations) this.addRow(row);
    }
    this.setOpen(changed ? mutations.length > 0 : this.open);
  }
}
