// Builds the page. Text only ever becomes text nodes, so nothing from the data can be taken as markup.

export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  fill(element, children);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const link = (href, text, className = "") => h("a", { href, className }, text);
export const note = (...text) => h("p", { className: "note" }, text);
export const button = (text, onclick, className = "") => h("button", { type: "button", onclick, className }, text);
export const card = (title, ...body) => h("section", { className: "card" }, title && h("h2", {}, title), body);
export const row = (...fields) => h("div", { className: "row" }, fields);
export const empty = (...text) => h("div", { className: "card empty" }, text);
// The API's sentences mark a spec's members with backticks.
export const coded = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));
export const problem = (error) => h("p", { className: "problem", role: "alert" }, coded(error.message));

export function heading(title, ...actions) {
  document.title = `${title} · Evenhand`;
  return h("div", { className: "heading" }, h("h1", {}, title), h("div", { className: "actions" }, actions));
}

let fields = 0;

export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  return h("div", { className: "field" }, h("label", { htmlFor: control.id }, label), control, hint && h("small", {}, hint));
}

export function tick(label, properties = {}) {
  const box = h("input", { type: "checkbox", ...properties });
  return Object.assign(h("label", { className: "tick" }, box, h("span", {}, label)), { box });
}

// A choice is a value, or a value and its label.
export function options(choices) {
  return choices.map((choice) => (Array.isArray(choice) ? new Option(choice[1], choice[0]) : new Option(choice, choice)));
}

export function select(choices, value, properties = {}) {
  const element = h("select", properties, options(choices));
  element.selectedIndex = Math.max([...element.options].findIndex((option) => option.value === String(value ?? "")), 0);
  return element;
}

export function table(heads, rows = []) {
  const body = h("tbody");
  const add = (cells) => body.append(h("tr", {}, cells.map((cell, at) => h("td", { "data-head": heads[at] }, h("div", {}, cell)))));
  rows.forEach(add);
  const head = h("thead", {}, h("tr", {}, heads.map((text) => h("th", {}, text))));
  return Object.assign(h("table", {}, head, body), { add });
}

// Runs an action with its button disabled, and shows in `errors` why it failed.
export async function attempt(control, errors, action) {
  control.disabled = true;
  fill(errors);
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") fill(errors, problem(error));
    errors.scrollIntoView({ block: "nearest" });
  } finally {
    control.disabled = false;
  }
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
