// A column's values with their counts, each with what it means.
import { field, h, select } from "../dom.js";
import { counted } from "../words.js";
import { same } from "./controls.js";

const YES = ["1", "true", "yes"];
const has = (list, value) => (list ?? []).some((other) => same(other, value));
const without = (list, value) => (list ?? []).filter((other) => !same(other, value));
const EXCLUDE = "context_schema.exclude";

const isExcluded = (form, column, value) => (form.get(EXCLUDE) ?? []).some((rule) => same(rule.column, column) && has(rule.values, value));

function setExcluded(form, column, value, on) {
  const rules = form.get(EXCLUDE) ?? [];
  const own = rules.filter((rule) => same(rule.column, column));
  for (const rule of own) rule.values = without(rule.values, value);
  if (on && own.length) own[0].values.push(value);
  else if (on) rules.push({ column, values: [value] });
  form.set(EXCLUDE, rules.filter((rule) => !own.includes(rule) || rule.values.length));
}

function marks(form, path, values, choicesFor, markOf, mark) {
  const column = form.get(`${path}.column`);

  function one({ value, rows }) {
    const choices = [...choicesFor(value), ["excluded", "Left out"]];
    const put = (chosen) => (setExcluded(form, column, value, chosen === "excluded"), mark(value, chosen));
    const label = [h("bdi", {}, value), ` (${counted(rows, "row")})`];
    return field(label, select(choices, isExcluded(form, column, value) ? "excluded" : markOf(value), put), { id: `${path} ${value}` });
  }

  return h("fieldset", {}, h("legend", {}, "Values of ", h("bdi", {}, column)), h("div", { className: "values" }, values.map(one)));
}

export function outcomeValues(form, path, values) {
  const part = form.get(path);
  const plain = form.about(part.column).type === "boolean" || values.every(({ value }) => has([...YES, "0", "false", "no"], value));
  const missing = [...(part.missing ?? []), ...(form.get("context_schema.missing") ?? [])];

  function markOf(value) {
    if (has(missing, value)) return "missing";
    if (has(part.positive ?? (plain ? YES : []), value)) return "positive";
    return (part.negative ? has(part.negative, value) : part.positive || plain) ? "negative" : "";
  }

  // Once one is marked, every mark that is shown is written out, so that none changes unseen.
  function mark(changed, chosen) {
    const now = values.map(({ value }) => [value, value === changed ? chosen : isExcluded(form, part.column, value) ? "excluded" : markOf(value)]);
    for (const side of ["positive", "negative", "missing"]) {
      const elsewhere = (part[side] ?? []).filter((listed) => !values.some(({ value }) => same(value, listed)));
      form.set(`${path}.${side}`, [...elsewhere, ...now.filter(([, own]) => own === side).map(([value]) => value)]);
    }
  }

  const choices = (value) => [...(markOf(value) ? [] : [["", "Choose…"]]), ["positive", "Positive"], ["negative", "Negative"], ["missing", "Not known"]];
  return marks(form, path, values, choices, markOf, mark);
}

export function groupValues(form, path, values, isProtected) {
  const part = form.get(path);
  const unknown = isProtected ? (part.unknown ?? values.filter((one) => one.unknown).map(({ value }) => value)) : (part.missing ?? []);
  const merged = Object.entries(part.merge ?? {});
  const mergedInto = (value) => merged.find(([name, members]) => !same(name, value) && has(members, value))?.[0];
  const markOf = (value) => (has(unknown, value) ? "unknown" : mergedInto(value) === undefined ? "own" : `=${mergedInto(value)}`);

  function mark(value, chosen) {
    const listed = [...without(unknown, value), ...(chosen === "unknown" ? [value] : [])];
    // An empty list of unknown values is a choice too: without one, the usual words would count.
    if (has(unknown, value) !== (chosen === "unknown")) part[isProtected ? "unknown" : "missing"] = listed;
    const groups = new Map(merged.map(([name, members]) => [name, same(name, value) ? members : without(members, value)]));
    if (chosen.startsWith("=")) {
      const name = chosen.slice(1);
      groups.set(name, [...new Set([...(groups.get(name) ?? [name]), value, ...(groups.get(value) ?? [])])]);
      groups.delete(value);
    }
    const kept = [...groups].filter(([name, members]) => without(members, name).length);
    form.set(`${path}.merge`, kept.length ? Object.fromEntries(kept) : null);
  }

  const leading = new Set([...merged.map(([name]) => name), ...values.map(({ value }) => value).filter((value) => markOf(value) === "own")]);
  const others = (value) => [...leading].filter((name) => !same(name, value)).map((name) => [`=${name}`, `The same as ${name}`]);
  const choices = (value) => [["own", isProtected ? "A group" : "On its own"], ["unknown", isProtected ? "No known group" : "Not known"], ...others(value)];
  return marks(form, path, values, choices, markOf, mark);
}
