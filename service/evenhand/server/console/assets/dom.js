// The parts that pages are made of. Preact sets text only as text, so nothing from the data can be taken as markup.
import { h, render } from "./vendor/preact.js";

export { Component, h } from "./vendor/preact.js";

const views = new Map();

// A view is a function of what its page holds. Each is drawn again after any event, and after any action.
export function show(element, view) {
  views.set(element, view);
  redraw();
}

export const redraw = () => views.forEach((view, element) => render(view(), element));
// A box or a list tells of its choice last, by `change`. Drawn before that, it would be put back.
const isChoice = (target) => target.matches?.("select, option, [type=checkbox], .tick, .tick *");
for (const type of ["input", "click", "submit"]) addEventListener(type, (event) => isChoice(event.target) || redraw());
addEventListener("change", redraw);

export const link = (href, text, className) => h("a", { href, className }, h("bdi", {}, text));
export const note = (...text) => h("p", { className: "note" }, text);
export const button = (text, onClick, className) => h("button", { type: "button", onClick, className }, text);
export const card = (title, ...body) => h("section", { className: "card" }, title ? h("h2", {}, title) : null, body);
export const folded = (title, open, ...body) => h("details", { className: "card", open: Boolean(open) }, h("summary", {}, title), body);
export const row = (...fields) => h("div", { className: "row" }, fields);
export const empty = (...text) => h("div", { className: "card empty" }, text);
// The API's sentences mark a spec's members with backticks.
export const coded = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));
export const problem = (error) => error && h("p", { className: "problem", role: "alert" }, coded(error.message));

export function heading(title, ...actions) {
  document.title = `${title} · Evenhand`;
  return h("div", { className: "heading" }, h("h1", {}, h("bdi", {}, title)), h("div", { className: "actions" }, actions));
}

// `id` tells apart the fields of one page that have the same label.
export function field(label, control, { id = label, hint, fault, wide } = {}) {
  const key = encodeURIComponent(id);
  const told = { id: key, "aria-describedby": hint || fault ? `${key}-about` : undefined, "aria-invalid": fault ? "true" : undefined };
  const about = (hint || fault) && h("div", { id: `${key}-about` }, fault && faultNote(fault), hint && h("small", {}, hint));
  return h("div", { className: wide ? "field wide" : "field" }, h("label", { for: key }, label), h(control.type, { ...control.props, ...told }), about);
}

export const faultNote = (text) => h("p", { className: "fault", role: "alert", tabIndex: -1 }, text);

export function tick(label, checked, set, key) {
  const box = h("input", { type: "checkbox", checked, onChange: (event) => set(event.target.checked) });
  return h("label", { className: "tick", key }, box, h("bdi", {}, label));
}

// A choice is a value, or a value and its label. A value that is not offered is added, so that none is lost.
export function select(choices, value, set, properties) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  const chosen = String(value ?? pairs[0]?.[0] ?? "");
  if (!pairs.some(([own]) => String(own) === chosen)) pairs.push([chosen, chosen]);
  const options = pairs.map(([own, label]) => h("option", { value: own, key: own }, label));
  return h("select", { value: chosen, onChange: (event) => set(event.target.value), ...properties }, options);
}

// For a plain form, whose values are the members of one object.
export const typed = (values, name, properties, tag = "input") =>
  h(tag, { value: values[name] ?? "", onInput: (event) => (values[name] = event.target.value), ...properties });
export const picked = (values, name, choices, properties) => select(choices, values[name], (value) => (values[name] = value), properties);
export const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value?.trim()));

export function table(heads, rows) {
  const cells = (own) => own.map((cell, at) => h("td", { "data-head": heads[at] }, h("div", {}, cell)));
  const head = h("thead", {}, h("tr", {}, heads.map((text) => h("th", {}, text))));
  return h("table", {}, head, h("tbody", {}, rows.map((own) => h("tr", {}, cells(own)))));
}

export const listing = (heads, rows) => h("div", { className: "card list" }, table(heads, rows));

// Something that takes time. It runs once at a time, and keeps why it failed in `error`.
export function action(work) {
  const state = {
    busy: false,
    error: null,
    async run(...given) {
      if (state.busy) return;
      Object.assign(state, { busy: true, error: null });
      await work(...given).catch((error) => error.name !== "AbortError" && (state.error = error));
      state.busy = false;
      redraw();
      if (state.error) (document.querySelector("[aria-invalid]") ?? document.querySelector(".fault"))?.focus();
    },
    // A disabled button would lose the keyboard's focus.
    button: (text, ...given) => h("button", { type: "button", "aria-disabled": state.busy, onClick: () => state.run(...given) }, text),
    submit: (text) => h("button", { className: "primary", "aria-disabled": state.busy }, text),
    form: (...body) => h("form", { onSubmit: (event) => (event.preventDefault(), state.run()) }, body),
    faultAt: (name) => state.error?.errors?.find((fault) => fault.field === name)?.message,
  };
  return state;
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
