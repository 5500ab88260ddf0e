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
    const useOwn = () => editor.link.send(() => ({ ask: "own_kernel" }));
    this.own = html("button", { type: "button", title: "The kernel from Python", onclick: useOwn }, span(""));
    this.sliders = {
      decay: this.slider("decay", "Decay λ", { min: 0.01, max: 1, step: 0.01 }),
      gap: this.slider("gap", "Gap", { min: 0.01, max: 1, step: 0.01 }),
      degree: this.slider("degree", "Degree", { min: 1, max: 5, step: 1 }),
    };
    this.normalize = html("input", {
      type: "checkbox",
      onchange: () => this.change({ normalize: this.normalize.checked }),
    });
    this.mutations = new MutationTable(
      (mutations, gesture) => this.change({ mutations }, gesture),
      () => editor.settle(),
    );
    const [decay, ...sliders] = Object.values(this.sliders).map(({ element }) => element);
    const suggest = button("Choose a decay that suits these trees", () => this.suggestDecay(), "Auto");
    this.settings = html(
      "fieldset",
      { class: "tk-settings" },
      div("tk-group", decay, suggest),
      sliders,
      field("Normalise", this.normalize),
      this.mutations.toggle,
    );
    this.choice = div(
      "tk-kinds",
      this.kinds.map(({ element }) => element),
      this.own,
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

  suggestDecay() {
    this.editor.root.focus({ preventScroll: true }); // the hint's button goes with the hint
    this.editor.link.send(() => ({ ask: "suggest_decay" }));
  }

  show({ settings, own }) {
    this.own.hidden = !own;
    this.own.firstChild.textContent = own;
    this.own.setAttribute("aria-pressed", !settings.kind);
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

// Rows of (fragment's label, tree's label, score). Python gets the table only while every row is sound.
class MutationTable {
  constructor(onChange, onCheck) {
    Object.assign(this, { onChange, onCheck, agreed: null, open: false, faulty: false });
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

  // Whether the value on screen is for other scores than those in the boxes.
  get invalid() {
    return this.faulty && !this.toggle.hidden;
  }

  setOpen(open) {
    this.open = open || this.faulty;
    this.element.hidden = !this.open || this.toggle.hidden;
    this.toggle.setAttribute("aria-expanded", this.open);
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
      input("Score", score, { inputmode: "decimal" }),
      button("Remove this mutation", remove, "×"),
      html("div", { class: "tk-fault", role: "alert" }),
    );
    this.rows.append(row);
    return row;
  }

  send(gesture) {
    const mutations = [];
    this.faulty = false;
    for (const row of this.rows.children) {
      const inputs = [...row.querySelectorAll("input")];
      const [source, seen, text] = inputs.map((input) => input.value);
      const score = text.trim() ? Number(text.replace(",", ".")) : NaN;
      const repeated = mutations.some((other) => other[0] === source && other[1] === seen);
      const faults = [
        [!source !== !seen, source ? 1 : 0, "Fill in both labels."],
        [repeated, 1, "An earlier row has these labels."],
        [!(score >= 0 && score <= 1), 2, "A score must be from 0 to 1."],
      ];
      const [, box, fault = ""] = faults.find(([found]) => found) ?? [];
      inputs.forEach((input, at) => input.setAttribute("aria-invalid", at === box));
      row.lastChild.textContent = fault;
      if (fault) this.faulty = true;
      else if (source) mutations.push([source, seen, score]);
    }
    if (!this.faulty && JSON.stringify(mutations) !== this.agreed) {
      this.agreed = JSON.stringify(mutations);
      this.onChange(mutations, gesture);
    }
    this.onCheck();
  }

  // After an undo or a preset, even half-typed rows give way to Python's.
  forget() {
    this.agreed = null;
  }

  // Only called once Python has answered all that was typed, so a difference is a change made elsewhere.
  show({ mutations, mutable, other_similarity }) {
    this.toggle.hidden = !mutable;
    this.toggle.textContent = other_similarity
      ? "Similarity"
      : `Mutations${mutations.length ? ` · ${mutations.length}` : ""}`;
    this.note.textContent = other_similarity
      ? "This kernel's similarity comes from Python. Mutations added here take its place."
      : "A fragment's label may stand for another in the tree, at a score from 0 to 1.";
    const changed = JSON.stringify(mutations) !== this.agreed;
    if (changed) {
      Object.assign(this, { agreed: JSON.stringify(mutations), faulty: false });
      redraw(this.rows);
      for (const row of mutations) this.addRow(row);
    }
    this.setOpen(changed ? mutations.length > 0 : this.open);
  }
}
