// What can be done to the selected node. The toolbar, the keys and the help all come from this table.
const COMMANDS = [
  [
    {
      text: "Rename",
      keys: ["Enter", "F2"],
      help: "Rename",
      icon: "M2.5 13.5l.8-3.2 7.5-7.5 2.4 2.4-7.5 7.5z",
      run: (pane) => pane.rename(),
    },
    {
      text: "Child",
      keys: ["c"],
      help: "Add a child",
      icon: "M5 1.5h6v4H5zM8 5.5v2M8 9.5v5M5.5 12h5",
      run: (pane) => pane.add("add_child"),
    },
    {
      text: "Sibling",
      keys: ["s"],
      help: "Add a sibling",
      icon: "M1 6h5.5v4H1zM12 5.5v5M9.5 8h5",
      run: (pane) => pane.add("add_sibling"),
    },
    {
      text: "Wrap",
      keys: ["w"],
      help: "Wrap in a new parent",
      icon: "M5 10.5h6v4H5zM8 8.5v2M8 1.5v5M5.5 4h5",
      run: (pane) => pane.add("wrap"),
    },
  ],
  [
    {
      text: "Delete",
      keys: ["Delete", "Backspace"],
      help: "Delete the node, keep its children",
      icon: "M4 4l8 8M12 4l-8 8",
      run: (pane) => pane.edit("delete_node"),
    },
    {
      text: "Prune",
      keys: ["Shift+Delete", "Shift+Backspace"],
      help: "Delete the subtree",
      icon: "M2.5 4h11M6 4V2h4v2M4 4l.7 10h6.6L12 4",
      run: (pane) => pane.edit("delete_subtree"),
    },
  ],
  [
    {
      keys: ["Shift+ArrowLeft"],
      help: "Move left",
      icon: "M13 8H3M7 4L3 8l4 4",
      run: (pane) => pane.edit("move_left"),
    },
    {
      keys: ["Shift+ArrowRight"],
      help: "Move right",
      icon: "M3 8h10M9 4l4 4-4 4",
      run: (pane) => pane.edit("move_right"),
    },
    {
      text: "Copy",
      keys: ["o"],
      help: "Copy under the other tree's selected node",
      icon: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
      run: (pane) => pane.editor.copyAcross(pane, "under"),
    },
    {
      text: "Fold",
      keys: ["f", " "],
      help: "Fold or unfold",
      icon: "M4 2.5L8 6l4-3.5M4 13.5L8 10l4 3.5",
      run: (pane) => pane.link.send(() => ({ ask: "fold", side: pane.side, node: pane.canvas.node })),
    },
    {
      keys: ["Shift+o"],
      help: "Copy over the other tree's selected node",
      run: (pane) => pane.editor.copyAcross(pane, "over"),
    },
    { keys: ["x"], help: "Pick up the subtree", run: (pane) => pane.editor.pickUp(pane) },
    { keys: ["v"], help: "Put it down under the selected node", run: (pane) => pane.editor.putDown(pane) },
  ],
];

const GESTURES = [
  ["Click, or arrow keys", "Select a node"],
  ["Double-click", "Rename in place"],
  ["Drag onto or beside a node", "Move; copy, if in the other tree"],
  ["Drag the background", "Pan"],
  ["Ctrl+wheel, +, -, 0", "Zoom and fit"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo and redo"],
];

const keyText = (command) =>
  command.keys[0]
    .replace("ArrowLeft", "←")
    .replace("ArrowRight", "→")
    .replace(/\b[a-z]$/, (key) => key.toUpperCase());

const commandKeys = (commands, pane) =>
  Object.fromEntries(commands.flatMap(({ keys, run }) => keys.map((key) => [key, () => run(pane)])));

class Toolbar {
  constructor(editor) {
    const tool = (command) => {
      const run = () => {
        editor.active.canvas.element.focus({ preventScroll: true });
        command.run(editor.active);
      };
      const made = button(
        `${command.help} (${keyText(command)})`,
        run,
        icon(command.icon),
        command.text && span("tk-word", command.text),
      );
      made.tabIndex = -1; // each has a key
      return made;
    };
    const rows = [...GESTURES, ...COMMANDS.flat().map((command) => [keyText(command), command.help])];
    const help = div(
      "tk-help",
      rows.map(([keys, what]) => div("", span("", what), html("kbd", {}, keys))),
    );
    help.hidden = true;
    const toggle = button(
      "Mouse and keys",
      () => toggle.setAttribute("aria-expanded", !help.toggleAttribute("hidden")),
      "Keys",
    );
    const groups = COMMANDS.map((group) =>
      div("tk-group", group.filter((command) => command.icon).map(tool)),
    );
    groups.push(div("tk-group", editor.kept.history, toggle));
    this.element = div("", div("tk-toolbar", groups), help);
  }
}
