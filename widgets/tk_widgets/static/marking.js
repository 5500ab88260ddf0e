// The marking widget: a few pages at a time, each a canvas with its candidates listed under it.
class PageCard {
  constructor(page, name, link, lookUp) {
    const mark = (node) => link.send(() => ({ ask: "mark", page, node }));
    const fold = (node) => link.send(() => ({ ask: "fold", page, node }));
    Object.assign(this, { page, mark, lookUp });
    const canvas = (this.canvas = new Canvas(name, {
      press: (box) => {
        canvas.select(box);
        mark(canvas.node);
      },
      unfold: fold,
      hover: (box) => box >= 0 && !canvas.view.hidden[box] && this.describe(canvas.view.nodes[box]),
    }));
    const choose = () => (canvas.onFold ? fold : mark)(canvas.node);
    const moves = canvas.keys((step) => {
      step();
      this.describe(canvas.node);
    });
    const keys = { ...moves, Enter: choose, " ": choose, f: () => fold(canvas.node) };
    canvas.element.addEventListener("keydown", (event) => dispatchKey(event, keys));
    [this.badge, this.list, this.about] = [span("tk-badge"), div("tk-candidates"), div("tk-about tk-muted")];
    const none = () => link.send(() => ({ ask: "none", page }));
    this.none = button("None here: this page has no such node", none, "None here");
    const title = div("tk-pane-title", html("b", { title: name }, name), this.badge, this.none);
    this.element = html(
      "div",
      { class: "tk-pane", "data-page": page },
      title,
      canvas.element,
      this.about,
      this.list,
    );
  }

  describe(node) {
    if (node === this.described) return;
    this.described = node;
    const then = ({ about, path }) => redraw(this.about, div("", about), div("", path));
    this.lookUp.send(() => ({ ask: "about", page: this.page, node }), { key: `about ${this.page}`, then });
  }

  show({ view, marked, predicted, listed, unlisted }, verdict) {
    const { canvas } = this;
    const redrawn = view.stamp !== canvas.view?.stamp;
    if (redrawn) canvas.show(view);
    const boxes = (nodes) => nodes.map((node) => canvas.boxes[canvas.boxOf(node)]);
    canvas.paint("tk-candidate", boxes(listed.map(([node]) => node)));
    canvas.paint("tk-marked", boxes(marked));
    canvas.paint("tk-predicted", boxes(predicted));
    fill(this.badge, { "data-kind": verdict.kind }, []).textContent = verdict.text;
    this.none.setAttribute("aria-pressed", verdict.kind === "none");

    const focused = this.list.contains(document.activeElement) && document.activeElement.dataset.node;
    const rows = listed.map(([node, about]) => {
      const kind = marked.includes(node) ? "marked" : predicted.includes(node) ? "predicted" : undefined;
      const point = () => {
        canvas.select(canvas.boxOf(node));
        this.describe(node);
      };
      const actions = { onclick: () => this.mark(node), onpointerenter: point, onfocus: point };
      const attributes = {
        type: "button",
        "data-node": node,
        "aria-pressed": String(kind === "marked"),
        title: about,
      };
      return html(
        "button",
        { ...attributes, ...actions },
        span("", about),
        kind && html("span", { class: "tk-badge", "data-kind": kind }, kind),
      );
    });
    const { scrollTop } = this.list;
    redraw(this.list, rows, unlisted > 0 && div("tk-muted", `and ${unlisted} more`));
    this.list.scrollTop = scrollTop;
    rows.find((row) => row.dataset.node === focused)?.focus({ preventScroll: true });

    // Turn to a new result, unless the user is at work on this page.
    const first = marked[0] ?? predicted[0] ?? listed[0]?.[0];
    if (first !== this.first && first !== undefined && !this.element.contains(document.activeElement)) {
      canvas.select(canvas.boxOf(first));
      canvas.frame();
      this.describe(first);
      // At first the list is not yet on the page, and cannot scroll.
      const row = rows.find((row) => row.dataset.node === String(first));
      const laidOut = new ResizeObserver(() => {
        if (!row.offsetHeight) return;
        this.list.scrollTop = row.offsetTop - 2 * row.offsetHeight;
        laidOut.disconnect();
      });
      laidOut.observe(row);
    }
    this.first = first;
  }
}

function render({ model, el }) {
  const root = mount(el, "tk-marking");
  const link = new Link(model, () => root.classList.toggle("tk-busy", link.busy));
  const lookUp = new Link(model);
  const message = html("div", { class: "tk-message", role: "alert" });
  link.onReply = ({ error }) => (message.textContent = error ?? model.get("_state").error);
  const [summary, strip, panes] = [div("tk-idea"), div("tk-strip"), div("tk-panes")];
  const kept = new KeptBar(model, link);
  root.addEventListener("keydown", (event) => dispatchKey(event, kept.keys));
  const { labels, names } = model.get("_state");
  const find = html(
    "select",
    {
      onchange: () =>
        link.send(() => ({ ask: "find", label: find.value ? Number(find.value) : null }), { key: "find" }),
    },
    html("option", { value: "" }, "the marked labels"),
    labels.map((label, at) => html("option", { value: at }, label)),
  );
  const clear = button("Clear all marks", () => link.send(() => ({ ask: "clear" })), "Clear marks");
  const tabs = names.map((name, page) => button(name, () => link.send(() => ({ ask: "turn", page })), page));
  strip.append(...tabs);
  root.append(
    kept.element,
    pinned(
      div("", div("tk-top", summary, field("Find", find), clear, kept.history), div("tk-waiting", WAITING)),
      strip,
      message,
    ),
    panes,
  );

  let cards = [];
  const closeCards = () => cards.forEach((card) => card.canvas.close());
  function show() {
    const state = model.get("_state");
    if (state.cards[0].page !== cards[0]?.page) {
      closeCards();
      cards = state.cards.map(({ page }) => new PageCard(page, names[page], link, lookUp));
      redraw(
        panes,
        cards.map((card) => card.element),
      );
    }
    cards.forEach((card, at) => card.show(state.cards[at], state.pages[card.page]));
    state.pages.forEach(({ kind, text }, page) => {
      const current = String(cards.some((card) => card.page === page));
      fill(tabs[page], { "data-kind": kind, "aria-current": current, title: `${names[page]}: ${text}` }, []);
    });
    strip.hidden = cards.length === names.length;
    summary.textContent = state.summary;
    message.textContent = state.error;
  }
  model.on("change:_state", show);
  show();
  return () => {
    model.off("change:_state", show);
    closeCards();
    kept.close();
    link.close();
    lookUp.close();
  };
}

export default { initialize, render };
