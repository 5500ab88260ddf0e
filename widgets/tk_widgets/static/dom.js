// Small helpers. base.py joins a widget's scripts into one module, so they share one scope.

// Strings become text nodes, never markup: this is what keeps users' labels harmless.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const div = (name, ...children) => html("div", { class: name }, ...children);
const span = (name, ...children) => html("span", { class: name }, ...children);
const button = (title, onclick, ...children) =>
  html("button", { type: "button", title, "aria-label": title, onclick }, ...children);
const icon = (path) => svg("svg", { class: "tk-icon", viewBox: "0 0 16 16" }, svg("path", { d: path }));
const field = (name, ...inputs) => html("label", { class: "tk-field" }, span("tk-muted", name), ...inputs);

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const uniqueId = () => Math.random().toString(36).slice(2);

// "Ctrl+Shift+z", with Cmd counted as Ctrl. Shift is left out where it only picks a symbol, as in "+".
function keyName(event) {
  const key = event.key?.length === 1 ? event.key.toLowerCase() : (event.key ?? "");
  const shift = event.shiftKey && (key.length > 1 || /[a-z]/.test(key));
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

// Runs the action that `actions` has for a key press, if any.
function dispatchKey(event, actions) {
  const action = !event.isComposing && actions[keyName(event)];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

// The wrapper that keeps JupyterLab from taking our keys as its own: `dd` would delete the cell.
function mount(host, name) {
  const root = html("div", { class: `tk ${name}`, tabindex: 0 });
  // Lab's shortcuts match the focused element itself, so an attribute on the wrapper alone is not enough.
  root.addEventListener("focusin", (event) =>
    event.target.setAttribute("data-lm-suppress-shortcuts", "true"),
  );
  root.addEventListener("click", () => {
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
  });
  root.addEventListener("keydown", (event) => {
    const handOver = () => host.dispatchEvent(new KeyboardEvent("keydown", event));
    dispatchKey(event, { "Ctrl+s": handOver });
  });
  // Lab cancels the browser's own undo in every text box of a notebook, unless it never hears of it.
  const allowUndo = (event) => event.inputType.startsWith("history") && event.stopPropagation();
  root.addEventListener("beforeinput", allowUndo, true);
  host.append(root);
  return root;
}

// What sticks to the top of the notebook while the rest of the widget scrolls under it.
function pinned(...children) {
  const element = div("tk-pinned", ...children);
  let notebook;
  const watch = new ResizeObserver(() => {
    if (notebook && !element.isConnected) watch.unobserve(notebook);
    if (!element.isConnected) return (notebook = null);
    const root = element.closest(".tk");
    if (!notebook) watch.observe((notebook = root.closest(".jp-WindowedPanel-outer") ?? document.body));
    const room = Math.min(notebook.clientHeight, innerHeight) - element.offsetHeight;
    element.classList.toggle("tk-sticky", room >= 100); // or it would hide the rest for good
    root.style.setProperty("--tk-pinned-height", `${element.offsetHeight}px`);
    // Jupyter wraps an output in boxes that could scroll, and the element would stick to the nearest of those.
    for (let box = root.parentElement; box?.matches(".jp-Cell *"); box = box.parentElement)
      box.classList.add("tk-around");
  });
  watch.observe(element);
  return element;
}

// Redraws `element`, and keeps the keyboard in the widget if the focused control goes with it.
function redraw(element, ...children) {
  if (element.contains(document.activeElement)) element.closest(".tk").focus({ preventScroll: true });
  element.replaceChildren();
  fill(element, {}, children);
}
