// One side of the editor: a canvas, the box that renames a node in place, and the bracket text.
class Pane {
  constructor(side, editor) {
    Object.assign(this, { side, editor, link: editor.link, unanswered: false, typing: null, renaming: null });
    this.canvas = new Canvas(`Tree ${side}`, {
      press: (box, event) => {
        this.link.send(() => this.canvas.select(box));
        dragNode(editor, this, box, event);
      },
      unfold: (node) => this.link.send(() => ({ ask: "fold", side, node })),
      moved: () => this.placeRenaming(),
    });
    this.canvas.surface.addEventListener(
      "dblclick",
      (event) => this.canvas.boxAt(event) >= 0 && this.rename(),
    );
    this.canvas.element.addEventListener("keydown", (event) => {
      if (event.target !== this.renaming) dispatchKey(event, editor.keys(this));
    });

    this.text = html("textarea", {
      class: "tk-text",
      rows: 1,
      spellcheck: "false",
      "aria-label": `Tree ${side} in brackets, or pasted HTML`,
      placeholder: "(A (B C) D), or paste HTML",
      oninput: () => this.sendText(),
      onblur: () => this.link.send(() => this.invalid || this.resetText()),
      onkeydown: (event) => dispatchKey(event, this.textKeys()),
    });
    this.fault = html("div", { class: "tk-fault", role: "alert" });
    this.count = span("tk-muted");
    const unfoldAll = () => {
      this.canvas.element.focus({ preventScroll: true });
      this.link.send(() => ({ ask: "fold", side }));
    };
    this.unfoldAll = button("Unfold all", unfoldAll, "unfold all");
    const title = div(
      "tk-pane-title",
      html("b", {}, "Tree ", html("i", {}, side)),
      this.count,
      this.unfoldAll,
    );
    const attributes = { class: "tk-pane", "data-side": side, onfocusin: () => editor.activate(this) };
    this.element = html("div", attributes, title, this.canvas.element, this.text, this.fault);
  }

  show(view) {
    const old = this.canvas.view;
    const changed = view.text !== old?.text;
    // A small edit leaves the view as the user set it. A tree that is typed or much changed is framed anew.
    if (changed && (!old || this.unanswered || !alike(old, view))) this.canvas.release();
    if (changed && this.unanswered) this.canvas.view = null; // its old selection means nothing
    this.canvas.show(view);
    this.count.textContent = plural(view.size, "node");
    this.unfoldAll.hidden = !view.hidden.some(Boolean);
    if (changed && !this.unanswered) this.resetText();
  }

  // The browser undoes typing. With none to undo, the same keys reach the editor's history.
  textKeys() {
    const { "Ctrl+z": undo, ...redo } = this.editor.kept.keys;
    const untouched = !this.typing || this.text.value === this.typing.before;
    return { Escape: () => this.cancelTyping(), ...(untouched && { "Ctrl+z": undo }), ...(!this.typing && redo) };
  }

  cancelTyping() {
    const { gesture } = this.typing ?? {};
    this.typing = null;
    if (gesture) this.link.send(() => ({ ask: "cancel", gesture }), { then: () => this.resetText() });
  }

  resetText() {
    this.typing = null;
    const { text } = this.canvas.view;
    if (this.text.value !== text) Object.assign(this.text, { value: text, scrollTop: 0 });
    this.showFault(null);
  }

  sendText() {
    this.typing ??= { gesture: uniqueId(), before: this.canvas.view.text };
    const [{ side }, { gesture }] = [this, this.typing];
    const text = this.text.value;
    this.unanswered = true;
    const then = (reply) => {
      this.unanswered = this.text.value !== text;
      this.showFault(reply.fault);
    };
    this.link.send(() => ({ ask: "text", side, text, gesture }), { key: `text ${side}`, then });
  }

  showFault(fault) {
    this.invalid = Boolean(fault);
    this.text.setAttribute("aria-invalid", this.invalid);
    const place =
      fault?.around && html("code", {}, fault.around[0], html("mark", {}, fault.around[1]), fault.around[2]);
    redraw(
      this.fault,
      fault ? [place, div("", `${fault.cause}. Esc brings back the tree from before you typed.`)] : [],
    );
  }

  // An edit of the node that is selected when the edit's turn comes.
  request(name, details) {
    return { ask: "edit", name, side: this.side, node: this.canvas.node, ...details };
  }

  edit(name) {
    this.link.send(() => this.request(name));
  }

  // Adds a node and lets the user name it, as one step of the history.
  add(name) {
    const gesture = uniqueId();
    const then = ({ error }) => error && abandon(); // or the name would go to the old node
    this.link.send(() => this.request(name, { gesture }), { then });
    const abandon = this.rename(gesture);
  }

  // The box opens at once, so that no key is lost while Python is still adding the node.
  // Returns a function that calls the renaming off.
  rename(gesture) {
    let [typed, abandoned] = [false, false];
    const finish = (keep) => {
      if (this.renaming !== input) return;
      this.renaming = null;
      const label = keep && typed && input.value;
      if (label) this.link.send(() => !abandoned && this.request("rename", { label, gesture }));
      if (document.activeElement === input) this.canvas.element.focus({ preventScroll: true });
      input.remove();
    };
    const input = html("input", {
      class: "tk-rename",
      spellcheck: "false",
      "aria-label": "Label",
      oninput: () => {
        typed = true;
        this.placeRenaming();
      },
      onblur: () => finish(true),
      onkeydown: (event) => dispatchKey(event, { Enter: () => finish(true), Escape: () => finish(false) }),
    });
    this.canvas.element.append(input);
    input.focus({ preventScroll: true });
    this.renaming = input;
    this.placeRenaming();
    this.link.send(() => {
      if (!typed) {
        input.value = this.canvas.view.labels[this.canvas.selected];
        if (this.renaming === input) input.select();
      }
      this.placeRenaming();
    });
    return () => {
      abandoned = true;
      finish(false);
    };
  }

  placeRenaming() {
    if (!this.renaming) return;
    const [x, y] = this.canvas.centre(this.canvas.selected);
    const width = Math.max(48, 8 * this.renaming.value.length + 24);
    const left = clamp(x - width / 2, 0, this.canvas.size[0] - width);
    Object.assign(this.renaming.style, { left: `${left}px`, top: `${y}px`, width: `${width}px` });
  }
}

const alike = (one, other) => Math.abs(one.size - other.size) <= 0.2 * Math.min(one.size, other.size) + 1;

// Dropped on a node, a subtree becomes its last child; dropped beside one, its sibling.
// Within a tree it moves, and onto the other tree it is copied.
function dragNode(editor, source, box, start) {
  const { view } = source.canvas;
  const ghost = div("tk-ghost");
  const marker = svg("rect", { class: "tk-drop", rx: 3 });

  function targetOf(event) {
    const under = document.elementFromPoint(event.clientX, event.clientY);
    const pane = editor.panes.find(({ canvas }) => canvas.element.contains(under));
    const at = pane ? pane.canvas.boxAt(event, 22) : -1;
    if (at < 0 || pane.canvas.view.hidden[at]) return null;
    const { canvas } = pane;
    for (let up = at; pane === source && up >= 0; up = view.parents[up]) if (up === box) return null;
    const aside = (canvas.pointer(event)[0] - canvas.centre(at)[0]) / canvas.scale;
    const inside = at === 0 || Math.abs(aside) < canvas.view.widths[at] / 2 - 2;
    return { pane, at, where: inside ? "under" : aside < 0 ? "before" : "after" };
  }

  function onMove(event) {
    const target = targetOf(event);
    const frame = editor.root.getBoundingClientRect();
    editor.root.append(ghost);
    Object.assign(ghost.style, {
      left: `${event.clientX - frame.left}px`,
      top: `${event.clientY - frame.top}px`,
    });
    ghost.textContent = view.texts[box];
    if (!target) return marker.remove();
    const { pane, at, where } = target;
    const { x, y, widths, texts } = pane.canvas.view;
    const reach = widths[at] / 2 + 5;
    const [from, width] = { under: [-reach, 2 * reach], before: [-reach - 1, 2], after: [reach - 1, 2] }[
      where
    ];
    pane.canvas.scene.append(
      fill(marker, { x: x[at] + from, y: y[at] - HALF - 4, width, height: 2 * HALF + 8 }, []),
    );
    ghost.textContent = `${pane === source ? "Move" : "Copy"} ${view.texts[box]} ${where} ${texts[at]}`;
  }

  source.canvas.track(start, onMove, (event) => {
    ghost.remove();
    marker.remove();
    const target = event && targetOf(event);
    if (!target) return;
    const { pane, at, where } = target;
    const origin = { side: source.side, node: view.nodes[box] };
    editor.link.send(() => ({
      ask: "carry",
      ...origin,
      to: pane.side,
      target: pane.canvas.view.nodes[at],
      where,
    }));
    pane.canvas.element.focus({ preventScroll: true });
  });
}
