// Controls that each stand for one member of the draft's spec, by its path. An empty one leaves its member out.
import { button, Component, faultNote, field, h, select, tick } from "../dom.js";

export const same = (a, b) => String(a).trim().toLowerCase() === String(b).trim().toLowerCase();
// What is no number stays as it was typed, and the service says so at this control.
export const asNumber = (text) => (text.trim() && Number.isFinite(Number(text)) ? Number(text) : text.trim());
export const asList = (text) => text.split(",").map((part) => part.trim()).filter(Boolean);
const isEmpty = (value) => value === undefined || value === null || value === "" || value === false || value.length === 0;

// While it has the focus it shows what was typed, such as "0.", and not what that was read as.
class Text extends Component {
  render({ tag = "input", value, set, ...properties }) {
    const onInput = ({ target }) => set((this.typed = target.value));
    return h(tag, { ...properties, value: this.typed ?? value, onInput, onBlur: () => (this.typed = undefined) });
  }
}

export function controls(draft, known, faults) {
  const get = (path) => path.split(".").reduce((part, name) => part?.[name], draft.spec);

  function set(path, value) {
    const names = path.split(".");
    const holder = names.slice(0, -1).reduce((part, name) => (part[name] ??= {}), draft.spec);
    if (isEmpty(value) && !Array.isArray(holder)) delete holder[names.at(-1)];
    else holder[names.at(-1)] = value;
  }

  const at = (label, path, control, { hint, wide }) => field(label, control, { id: `spec.${path}`, hint, wide, fault: faults.take(path) });

  function text(label, path, { read = (typed) => (typed.trim() ? typed : ""), write = String, put = (value) => set(path, value), hint, wide, ...properties } = {}) {
    const control = h(Text, { ...properties, value: isEmpty(get(path)) ? "" : write(get(path)), set: (typed) => put(read(typed)) });
    return at(label, path, control, { hint, wide });
  }

  function choice(label, path, choices, { put = (value) => set(path, value), value = get(path), hint, ...properties } = {}) {
    const spelled = choices.find((one) => !Array.isArray(one) && !isEmpty(value) && same(one, value));
    return at(label, path, select(choices, spelled ?? value, put, properties), { hint });
  }

  // Whatever in it is at fault, and has no control of its own, is told at its top.
  function group(path, ...body) {
    const fault = faults.take(path);
    return h("div", {}, fault && faultNote(fault), body);
  }

  function ticks(label, path, choices) {
    const chosen = get(path) ?? [];
    const box = (name) => tick(name, chosen.includes(name), (on) => set(path, [...chosen.filter((other) => other !== name), ...(on ? [name] : [])]), name);
    return h("fieldset", {}, h("legend", {}, label), group(path, [...new Set([...choices, ...chosen])].map(box)));
  }

  function repeated(path, noun, part, fresh = () => ({})) {
    const items = get(path) ?? [];
    const holder = (event) => event.target.closest(".items");

    function add(event) {
      const list = holder(event);
      set(path, [...items, fresh()]);
      setTimeout(() => list.querySelector(":scope > div > .item:last-of-type :is(select, input)")?.focus());
    }

    function remove(event, place) {
      holder(event).querySelector(":scope > button").focus();
      set(path, items.toSpliced(place, 1));
    }

    const removal = (place) => h("button", { type: "button", className: "quiet", "aria-label": `Remove ${noun} ${place + 1}`, onClick: (event) => remove(event, place) }, "Remove");
    const shown = items.map((item, place) => h("div", { className: "item" }, group(`${path}.${place}`, part(`${path}.${place}`, item)), removal(place)));
    return h("div", { className: "items" }, group(path, shown), button(`Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`, add));
  }

  // A mapping from names to columns or numbers, typed as "name = value" on each line.
  function mapping(label, path, readValue, hint, put) {
    const entries = (typed) => typed.split("\n").filter((line) => line.trim()).map((line) => /^(.*?)(?:=([^=]*))?$/.exec(line)).map(([, name, value = ""]) => [name.trim(), readValue(value.trim())]);
    const write = (map) => Object.entries(map).map(([name, value]) => `${name} = ${value}`).join("\n");
    return text(label, path, { tag: "textarea", rows: 3, wide: true, hint, write, put, read: (typed) => typed.trim() && Object.fromEntries(entries(typed)) });
  }

  const names = known.columns.map((column) => column.name);
  return {
    draft, known, faults, names, get, set, text, choice, group, ticks, repeated, mapping,
    number: (label, path, options) => text(label, path, { read: asNumber, inputMode: "decimal", ...options }),
    list: (label, path, options) => text(label, path, { read: asList, write: (values) => values.join(", "), hint: "Separated by commas.", ...options }),
    prose: (label, path, options) => text(label, path, { tag: "textarea", rows: 2, wide: true, ...options }),
    column: (label, path, options = {}) => choice(label, path, [["", options.required ? "Choose…" : "None"], ...names], options),
    flag: (label, path, put = (on) => set(path, on)) => h("div", { className: "wide" }, group(path, tick(label, Boolean(get(path)), put))),
    about: (column) => known.columns.find(({ name }) => same(name, column)),
    valuesOf: (column) => Object.entries(known.counts).find(([name]) => same(name, column))?.[1],
  };
}
