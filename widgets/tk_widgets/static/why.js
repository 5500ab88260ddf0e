// Where the value comes from: the heat map, one pair's arithmetic, and the heaviest shared fragments.
class Why {
  constructor(editor) {
    this.editor = editor;
    this.heat = new HeatMap(
      (pair) => this.lightPair(pair),
      (pair) => this.open(pair, true),
    );
    this.note = div("tk-muted");
    this.arithmetic = div("tk-arithmetic");
    this.fragments = div("tk-fragments");
    const heading = (title, hint) => div("tk-heading", html("b", {}, title), span("tk-muted", hint));
    this.underMap = div("tk-detail", this.note, this.heat.element);
    this.besideMap = div("tk-detail");
    this.element = div(
      "tk-why",
      html("section", {}, heading("Node by node", "K is the sum of these. Click one."), this.underMap),
      html(
        "section",
        {},
        this.besideMap,
        heading("Heaviest shared fragments", "Point at one to find it."),
        this.fragments,
      ),
    );
    this.heat.element.hidden = true;
  }

  lightPair(pair) {
    this.editor.light(...(pair ?? []).map((node) => [[node]]));
  }

  showMatrix(matrix, buffers) {
    const before = JSON.stringify([this.heat.rows?.length, this.heat.columns?.length]);
    this.note.textContent = matrix.error ?? "";
    this.heat.element.hidden = Boolean(matrix.error);
    if (!matrix.error) {
      const [{ buffer, byteOffset, byteLength }] = buffers;
      this.heat.show(matrix, new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength)));
    }
    // Under a tall map the arithmetic would be too far from the cell that was clicked.
    (matrix.rows?.length > 7 ? this.besideMap : this.underMap).append(this.arithmetic);
    // An open pair stays open, and is worked out afresh, unless nodes came or went.
    const same = before === JSON.stringify([matrix.rows?.length, matrix.columns?.length]);
    this.open(same ? this.pair : null);
  }

  showFragments({ fragments = [], rest, more, note, error }) {
    const showMore = more && button("Show more fragments", () => this.editor.showMoreFragments(more), "More");
    const last =
      rest &&
      div("tk-card tk-rest", div("tk-card-picture", "All other fragments"), worth(rest), showMore);
    const cards = fragments.map((fragment, card) => this.card(fragment, card));
    redraw(this.fragments, div("tk-cards", cards, last), div("tk-muted", error ?? note));
  }

  open(pair, asked) {
    this.pair = pair;
    if (this.heat.logs) this.heat.markOpened(pair);
    if (!pair) return redraw(this.arithmetic);
    this.arithmetic.setAttribute("aria-busy", true);
    const then = (reply) => {
      if (this.pair !== pair) return;
      this.arithmetic.removeAttribute("aria-busy");
      redraw(this.arithmetic, reply.error ?? this.working(reply));
      if (asked) this.arithmetic.scrollIntoView({ block: "nearest" });
    };
    this.editor.detailLink.send(() => ({ ask: "arithmetic", pair }), { key: "arithmetic", then });
  }

  // What pointing at an element, or reaching it by keyboard, lights in the trees.
  lights(light) {
    const dark = () => this.editor.light();
    return { onpointerenter: light, onfocus: light, onpointerleave: dark, onblur: dark };
  }

  working({ title, formula, table, note }) {
    const cell = ({ text, small, pair, head }) => {
      const content = [text, small && html("small", {}, small)];
      const actions = pair && {
        type: "button",
        onclick: () => this.open(pair, true),
        ...this.lights(() => this.lightPair(pair)),
      };
      return html(head ? "th" : "td", {}, pair ? html("button", actions, content) : content);
    };
    return [
      button("Close the arithmetic", () => this.open(null), "×"),
      div("tk-equation tk-numbers", title),
      div("tk-equation", formula),
      table &&
        div(
          "tk-table",
          html(
            "table",
            {},
            table.map((row) => html("tr", {}, row.map(cell))),
          ),
        ),
      div("tk-muted", note),
    ];
  }

  // A large fragment that looks like an earlier one has `lines` on how it differs, in place of a `view`.
  card({ view, lines, title, weight, counts, share, places, text }, card) {
    const { editor } = this;
    const light = ({ currentTarget: element }) => {
      if (places) return editor.light(...places);
      const then = (reply) => {
        places = reply.places;
        if (places && !element.closest(".tk-stale") && element.matches(":hover, :focus")) editor.light(...places);
      };
      editor.detailLink.send(() => ({ ask: "places", card }), { key: "places", then });
    };
    const attributes = { class: "tk-card", tabindex: 0, "aria-label": text };
    const face = view ? drawFragment(view) : div("tk-card-lines", lines.map((line) => div("", line)));
    return html(
      "div",
      { ...attributes, ...this.lights(light) },
      title && div("tk-muted tk-counts", title),
      div("tk-card-picture", face),
      worth({ weight, share }),
      div("tk-muted tk-counts", counts),
    );
  }

  close() {
    this.heat.close();
  }
}

const worth = ({ weight, share }) =>
  div("", html("b", {}, weight.replace(/^\d/, "+$&")), span("tk-muted", ` · ${share}`));

function drawFragment(view) {
  const { edges, boxes } = drawBoxes(view);
  const [width, height] = [view.width + 4, view.height + 4];
  const size = { viewBox: `-2 -2 ${width} ${height}`, width: 0.8 * width, height: 0.8 * height };
  return svg("svg", size, edges, boxes);
}
