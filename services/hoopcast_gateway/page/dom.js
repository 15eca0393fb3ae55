// Building elements. A string child is always a text node, so a feed's words cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Words, with what is between backticks as code. */
export const prose = (words = "") =>
  words.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));

export const byId = (id) => document.getElementById(id);

/** Replace the children, unless they would be the same: a reader's selection and focus then stay. */
export function show(parent, ...children) {
  const next = fill(parent.cloneNode(), {}, children);
  if (!next.isEqualNode(parent)) parent.replaceChildren(...next.childNodes);
}

/** Put elements that outlive a drawing in order, and leave the focus where it was. */
export function arrange(parent, elements) {
  if (elements.length === parent.children.length && elements.every((e, i) => e === parent.children[i]))
    return;
  const focused = document.activeElement;
  parent.replaceChildren(...elements);
  if (parent.contains(focused)) focused.focus({ preventScroll: true });
}

/** Fill a menu with `[value, label]` pairs, and choose one. A menu that is open is left alone if it can be. */
export function offer(select, choices, chosen) {
  show(
    select,
    choices.map(([value, label]) => html("option", { value }, label)),
  );
  if (select.value !== chosen) select.value = chosen;
}

/** A table whose columns are `[title, cell of a row, class]`. The first column names the row. */
export function table(columns, rows) {
  const cell = (tag, scope, kind, content) =>
    html(tag, { ...(scope && { scope }), ...(kind && { class: kind }) }, content);
  const head = columns.map(([title, , kind]) => cell("th", "col", kind, title));
  const body = rows.map((row, place) =>
    html(
      "tr",
      {},
      columns.map(([, of, kind], i) => cell(i ? "td" : "th", !i && "row", kind, of(row, place))),
    ),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
}

export const note = (...words) => html("p", { class: "note" }, words);
