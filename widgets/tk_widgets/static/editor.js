// The tree editor: puts the parts together and keeps them in step with Python.
class Editor {
  constructor(model, host) {
    Object.assign(this, { model, root: mount(host, "tk-editor"), held: null });
    this.link = new Link(model, () => this.settle());
    this.link.onReply = ({ error, remark }) => this.say(error ?? remark ?? this.state.error);
    this.detailLink = new Link(model);
    const { kinds, presets } = model.get("_menu");
    this.kept = new KeptBar(model, this.link);
    this.controls = new Controls(this, kinds);
    this.toolbar = new Toolbar(this);
    this.panes = ["a", "b"].map((side) => new Pane(side, this));
    this.why = new Why(this);
    // Each waits for `delay` ms of quiet. The search for fragments is slow on large trees, and would hold up an edit.
    this.panels = [
      {
        ask: "comparison",
        element: this.controls.choice,
        delay: () => 120,
        show: ({ values }) => this.controls.compare(values),
      },
      {
        ask: "matrix",
        element: this.why.element,
        delay: () => 0,
        show: (...reply) => this.why.showMatrix(...reply),
      },
      {
        ask: "fragments",
        details: () => ({ count: this.why.count }),
        element: this.why.fragments,
        delay: ({ a, b }) => Math.min(a.size + b.size, 700),
        show: (reply) => this.why.showFragments(reply),
      },
    ];
    this.readout = div("tk-readout");
    this.idea = div("tk-idea");
    this.note = html("div", { class: "tk-note", role: "status" });
    this.message = html("div", { class: "tk-message", role: "alert" });
    this.hint = div(
      "tk-hint",
      "The value is tiny: at this decay, large fragments that the trees do not share outweigh the rest.",
      button("Find a decay that suits these trees", () => this.controls.suggestDecay(), "Find a decay"),
    );
    this.presets = html(
      "select",
      { "aria-label": "Preset", onchange: () => this.loadPreset(this.presets.value) },
      html("option", { value: "", disabled: "" }, "Choose an idea…"),
      presets.map(({ name, title }) => html("option", { value: name }, title)),
    );
    this.root.append(
      this.kept.element,
      div("tk-top", this.presets, this.idea),
      this.controls.element,
      pinned(
        div("", this.readout, this.note, this.hint, this.message, div("tk-waiting", WAITING)),
        this.toolbar.element,
        div(
          "tk-panes",
          this.panes.map((pane) => pane.element),
        ),
      ),
      this.why.element,
    );
    this.root.addEventListener("keydown", (event) => {
      if (!event.target.matches("textarea, .tk-rename, .tk-mutation input")) dispatchKey(event, this.kept.keys);
    });

    this.update = () => this.show(model.get("_state"));
    this.showNote = () => (this.note.textContent = model.get("note"));
    model.on("change:_state", this.update);
    model.on("change:note", this.showNote);
    this.showNote();
    this.activate(this.panes[0]);
    this.update();
  }

  keys(pane) {
    const inTurn = (step) => this.link.send(step);
    return {
      ...pane.canvas.keys(inTurn),
      ...commandKeys(COMMANDS.flat(), pane),
      Escape: () => this.pickUp(null),
    };
  }

  activate(pane) {
    this.active = pane;
    for (const each of this.panes) each.element.classList.toggle("tk-active", each === pane);
  }

  loadPreset(name) {
    this.link.send(() => ({ ask: "preset", name }), { key: "preset" });
  }

  copyAcross(pane, where) {
    const other = this.panes.find((each) => each !== pane);
    const request = { ask: "carry", side: pane.side, to: other.side, where };
    this.link.send(() => ({ ...request, node: pane.canvas.node, target: other.canvas.node }));
  }

  // Dragging, for the keyboard: pick a subtree up, select its new parent, put it down.
  pickUp(pane) {
    this.link.send(() => this.hold(pane));
  }

  hold(pane) {
    this.held = pane && { side: pane.side, node: pane.canvas.node };
    for (const each of this.panes)
      each.canvas.paint("tk-held", each === pane ? [pane.canvas.boxes[pane.canvas.selected]] : []);
  }

  putDown(pane) {
    this.link.send(() => {
      if (!this.held) return this.say("nothing is picked up; press X on a node first");
      return { ask: "carry", ...this.held, to: pane.side, target: pane.canvas.node, where: "under" };
    });
  }

  light(inA = [], inB = []) {
    this.panes[0].canvas.light(inA);
    this.panes[1].canvas.light(inB);
  }

  say(message) {
    this.message.textContent = message ?? "";
  }

  show(state) {
    const fresh = state.loads !== this.state?.loads;
    const stepped = state.revision !== this.state?.revision && ["undo", "redo"].includes(state.change);
    this.state = state;
    if (fresh || stepped) this.controls.mutations.forget();
    if (fresh) this.why.count = undefined;
    this.hint.hidden = !state.swamped;
    const tallest = Math.max(state.a.height, state.b.height);
    this.height = clamp(1.15 * tallest + 2 * PADDING, fresh ? 150 : this.height, 340); // shrinking would move the page
    this.root.style.setProperty("--tk-canvas-height", `${Math.ceil(this.height)}px`);
    for (const pane of this.panes) {
      const view = state[pane.side];
      if (fresh) pane.canvas.view = null;
      if (view.stamp !== pane.canvas.view?.stamp) pane.show(view);
      if (state.selected?.[0] === pane.side) pane.canvas.select(pane.canvas.boxOf(state.selected[1]));
    }
    this.hold(null);
    this.light();
    this.presets.value = state.preset;
    this.idea.textContent = state.idea || "Select a node and edit it, or type in the box under a tree.";
    this.say(state.error);
    redraw(this.readout, drawReadout(state));
    this.settle();
  }

  // Fades whatever is out of date, and once Python has caught up, asks for the next of the heavier panels.
  settle() {
    const { state, link, root } = this;
    for (const panel of this.panels)
      panel.element.classList.toggle("tk-stale", panel.revision !== state.revision);
    const next = this.panels.find((panel) => panel.revision !== state.revision);
    root.classList.toggle("tk-outdated", Boolean(next));
    root.classList.toggle("tk-busy", link.busy);
    if (!link.busy) this.controls.show(state);
    const faults = [...this.panes, this.controls.mutations].some((part) => part.invalid);
    root.classList.toggle("tk-invalid", faults);
    clearTimeout(this.timer);
    if (link.busy) return;
    if (next && !this.explaining) this.timer = setTimeout(() => this.explain(next), next.delay(state));
  }

  showMoreFragments(count) {
    this.why.count = count;
    this.panels.at(-1).revision = null;
    this.settle();
  }

  // One panel a request, so that an edit never waits for more than one.
  explain(panel) {
    const { revision } = this.state;
    this.explaining = true;
    const then = (reply, buffers) => {
      this.explaining = false;
      if (revision === this.state.revision) {
        panel.revision = revision;
        panel.show(reply, buffers);
      }
      this.settle();
    };
    this.detailLink.send(() => ({ ask: panel.ask, ...panel.details?.() }), { then });
  }

  close() {
    clearTimeout(this.timer);
    this.model.off("change:_state", this.update);
    this.model.off("change:note", this.showNote);
    const canvases = this.panes.map((pane) => pane.canvas);
    for (const part of [this.link, this.detailLink, this.kept, this.why, ...canvases]) part.close();
  }
}

function drawReadout({ figures, change, value }) {
  const tiles = figures.map(({ name, text, formula, shift }, place) =>
    html(
      "div",
      { class: place ? "tk-figure" : "tk-figure tk-main", "data-value": !place && (value ?? "") },
      div("tk-muted", name),
      div("tk-figure-row", span("tk-value", text), shift && span(`tk-shift tk-${shift.way}`, shift.text)),
      div("tk-formula", formula),
    ),
  );
  const notes = [span("tk-last-good", "Out of date until the marked box is mended. "), change && `Last change: ${change}`];
  return [tiles, div("tk-change tk-muted", notes)];
}

export default {
  initialize,
  render({ model, el }) {
    const editor = new Editor(model, el);
    return () => editor.close();
  },
};
