// The browser's part in keeping work: the bar that tells of it, and the picture in a saved notebook.
const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";

// Says what was restored, and offers earlier work and a fresh start. `history` holds Undo and Redo.
class KeptBar {
  constructor(model, link) {
    const ask = (request) => () => link.send(() => request);
    const [undo, redo] = [ask({ ask: "undo" }), ask({ ask: "redo" })];
    this.keys = { "Ctrl+z": undo, "Ctrl+Shift+z": redo, "Ctrl+y": redo };
    this.undo = button("Undo (Ctrl+Z)", undo, icon("M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 010 7H7"));
    this.redo = button("Redo (Ctrl+Shift+Z)", redo, icon("M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 000 7H9"));
    this.history = div("tk-group", this.undo, this.redo);
    this.notice = html("span", { class: "tk-notice", role: "status" });
    this.warning = html("div", { class: "tk-warning", role: "alert" });
    this.earlier = html("select", {
      "aria-label": "Earlier work",
      onchange: () => ask({ ask: "earlier", saved: this.earlier.value })(),
    });
    this.startOver = button("Start over from the cell's arguments", ask({ ask: "start_over" }), "Start over");
    this.element = div("tk-kept", this.notice, this.earlier, this.startOver, this.warning);
    this.model = model;
    this.update = () => this.show(model.get("_kept"));
    model.on("change:_kept", this.update);
    this.update();
  }

  show({ notice, warning, keeping, stored, earlier, changed, can_undo, can_redo }) {
    const quiet = !keeping ? "" : stored ? "Your work is kept." : "Your changes will be kept.";
    this.notice.textContent = notice || quiet;
    this.element.classList.toggle("tk-news", Boolean(notice));
    this.warning.textContent = warning;
    const when = (saved) => new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    this.earlier.replaceChildren(
      html("option", { value: "", disabled: "", selected: "" }, "Earlier work…"),
      ...earlier.map(({ saved, summary }) => html("option", { value: saved }, `${when(saved)}: ${summary}`)),
    );
    this.earlier.hidden = !earlier.length;
    for (const [control, usable] of [
      [this.startOver, changed],
      [this.undo, can_undo],
      [this.redo, can_redo],
    ]) {
      // A disabled button would swallow the keys.
      if (!usable && control === document.activeElement) control.closest(".tk").focus({ preventScroll: true });
      control.disabled = !usable;
    }
  }

  close() {
    this.model.off("change:_kept", this.update);
  }
}

// Every widget's module exports this. A cell's output is made once, when the cell runs, and Python cannot
// replace it without rebuilding the widget. So we put the picture into the notebook's document ourselves.
function initialize({ model }) {
  const context = model.widget_manager?.context;
  let snapshot = model.get("_snapshot");
  let timer;
  if (!context?.model?.cells) return;

  function eachOutput(visit) {
    for (const cell of context.model?.cells ?? [])
      for (let at = 0; at < (cell.outputs?.length ?? 0); at++) visit(cell.outputs.get(at), cell, at);
  }

  // The saved file gets no widget: without its kernel, that would show as an error in the picture's place.
  function write(saving) {
    eachOutput((output, cell, at) => {
      const view = output.data[WIDGET_VIEW];
      if (!view || view.model_id !== snapshot.id) return;
      const data = saving ? snapshot.data : { ...snapshot.data, [WIDGET_VIEW]: view };
      const replacement = { ...output.toJSON(), data, metadata: { tk_widget: snapshot.id } };
      cell.sharedModel.updateOutputs(at, at + 1, [replacement], "silent-change"); // silent: no redrawing
    });
  }

  // This stays connected when the kernel is gone, since the notebook may be saved after that.
  context.saveState.connect((_, state) => write(state === "started"));
  model.on("change:_snapshot", () => {
    snapshot = model.get("_snapshot");
    if (context.model && !context.model.dirty) context.model.dirty = true;
    clearTimeout(timer);
    timer = setTimeout(() => write(false), 500); // for a cell that is moved or copied; later, so that edits stay quick
  });

  // The page was reloaded while the kernel ran on: the saved picture becomes the widget again.
  context.ready.then(() =>
    eachOutput((output) => {
      if (!snapshot.id || output.metadata.tk_widget !== snapshot.id || output.data[WIDGET_VIEW]) return;
      const view = { model_id: snapshot.id, version_major: 2, version_minor: 0 };
      output.setData({ data: { ...snapshot.data, [WIDGET_VIEW]: view } });
    }),
  );

  const link = new Link(model);
  const tellName = () => link.send(() => ({ ask: "notebook", name: context.localPath.split("/").at(-1) }));
  context.pathChanged.connect(tellName);
  // Python answers only once it has made the whole widget, which it shows by the first snapshot.
  let told = false;
  const tellOnce = () => {
    if (snapshot.id && !told) tellName();
    told = Boolean(snapshot.id);
  };
  model.on("change:_snapshot", tellOnce);
  tellOnce();
  return () => context.pathChanged.disconnect(tellName);
}
