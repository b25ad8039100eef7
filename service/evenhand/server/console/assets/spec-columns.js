// The parts of the spec's form that name a column. Each gives its `element`, and `read` gives its part of the spec.
import { button, field, fill, h, row, select, tick } from "./dom.js";

const NUMBER = "\\s*-?[0-9]*\\.?[0-9]+\\s*";
const ROLES = [["", "Neither"], ["sex", "Sex"], ["race_ethnicity", "Race/ethnicity"]];
const same = (a, b) => String(a).trim().toLowerCase() === String(b).trim().toLowerCase();
const withGiven = (choices, given) => [...choices, ...given.filter((own) => !choices.some((other) => same(own, other))).map(String)];
const spelled = (choices, given) => choices.find((choice) => given !== undefined && given !== null && same(choice, given));
const isNumeric = (known, name) => ["integer", "number"].includes(known.columns.find((own) => own.name === name)?.type);

export function column(known, chosen, required = false) {
  const names = withGiven(known.columns.map((own) => own.name), chosen ? [chosen] : []);
  return select([["", required ? "Choose…" : "None"], ...names], spelled(names, chosen), { required });
}

// Shows `details(given)` beside a choice of column. Another column starts afresh.
function withColumn(label, given, known, hint, required, details) {
  const [choice, beside] = [column(known, given?.column, required), h("div", { className: "contents" })];
  let part;

  function show(own) {
    part = choice.value && details(own, choice.value);
    fill(beside, part?.fields);
  }

  choice.onchange = () => show({});
  show(given ?? {});
  return { element: row(field(label, choice, hint), beside), read: () => (part ? { ...part.read(), column: choice.value } : undefined) };
}

export function outcome(label, given, known, hint) {
  return withColumn(label, given, known, hint, false, (own, name) => {
    const values = known.values.get(name);
    if (own.out_of) return { fields: h("small", {}, `The number of people with a positive decision, out of ${own.out_of}.`), read: () => own };
    if (own.classes || own.continuous) return { fields: h("small", {}, own.classes ? "Each class in turn is positive." : "A number on the score's scale."), read: () => own };
    if (!values) {
      const typed = h("input", { value: (own.positive ?? []).join(", ") });
      const positive = () => typed.value.split(",").map((value) => value.trim()).filter(Boolean);
      const continuous = label !== "Decision" && isNumeric(known, name);
      const advice = continuous ? "Leave it empty for a number on the score's scale." : "Separated by commas.";
      return { fields: field("Positive values", typed, advice), read: () => (positive().length ? { ...own, positive: positive() } : continuous ? { continuous } : {}) };
    }
    const positive = own.positive ?? values.filter((value) => ["1", "true", "yes"].includes(value.toLowerCase()));
    const ticks = withGiven(values, positive).map((value) => tick(value, { value, checked: positive.some((other) => same(other, value)) }));
    const ticked = () => ticks.filter(({ box }) => box.checked).map(({ box }) => box.value);
    const untouched = () => !own.positive && ticked().join() === positive.join() && known.columns.some((c) => c.name === name && c.type === "boolean");
    const fields = h("fieldset", {}, h("legend", {}, "Positive values"), ticks);
    const positives = () => (ticked().length && !untouched() ? ticked() : undefined);
    // A value that a tick moves to one side leaves the other.
    const negatives = () => withGiven(own.negative, positive).filter((value) => !ticked().some((other) => same(other, value)));
    return { fields, read: () => ({ ...own, positive: positives(), negative: own.negative && positives() && negatives().length ? negatives() : undefined }) };
  });
}

export function score(given, known, hint) {
  return withColumn("Score", given, known, hint, false, (own) => {
    const ends = (own.range ?? [0, 1]).map((value) => h("input", { type: "number", step: "any", required: true, value }));
    const threshold = h("input", { value: own.threshold ?? "", pattern: `${NUMBER}|median`, placeholder: "try them all", title: "A number, or median" });
    const cut = () => (threshold.value === "median" ? "median" : threshold.value.trim() ? Number(threshold.value) : undefined);
    return {
      fields: [field("Lowest possible", ends[0]), field("Highest possible", ends[1]), field("Positive from", threshold, "A number, or median.")],
      read: () => ({ ...own, range: ends.map((end) => end.valueAsNumber), threshold: cut() }),
    };
  });
}

function bands(own, numeric) {
  const written = own.bins?.quantiles ? `${own.bins.quantiles} equal` : [own.bins ?? []].flat().join(", ");
  const title = "Edges such as 25, 45; or mean; or 4 equal";
  const control = h("input", { value: written, pattern: `${NUMBER}(,${NUMBER})*|mean|[0-9]+ equal`, placeholder: "each value apart", title });

  function read() {
    const text = control.value.trim();
    if (text === written) return {};
    const edges = text.endsWith("equal") ? { quantiles: parseInt(text) } : text === "mean" ? text : text.split(",").map(Number);
    return { bins: text ? edges : undefined, labels: undefined };
  }

  return { field: (numeric || own.bins) && field("Bands", control, `${title}.`), read };
}

export function protectedColumn(given, known) {
  return withColumn("Protected column", given, known, "", true, (own, name) => {
    const values = withGiven(known.values.get(name) ?? [], [own.reference].filter((value) => value !== undefined && value !== null));
    const listed = known.values.has(name) && !own.bins;
    const reference = listed ? select([["", "No reference"], ...values], spelled(values, own.reference)) : h("input", { value: own.reference ?? "", placeholder: "none" });
    const [banded, role] = [bands(own, isNumeric(known, name)), select(ROLES, own.role)];
    const roleField = field("For New York, it is", role);
    roleField.classList.add("role");
    return {
      fields: [field("Reference group", reference, "The others are compared with it."), banded.field, roleField],
      read: () => ({ ...own, ...banded.read(), reference: reference.value || undefined, role: role.value || undefined }),
    };
  });
}

export function context(given, known) {
  return withColumn("Context column", given, known, "", true, (own, name) => {
    const banded = bands(own, isNumeric(known, name));
    const [why, law] = [h("textarea", { rows: 2, value: own.justification ?? "" }), h("input", { value: own.legal_basis ?? "", placeholder: "optional" })];
    const justification = field("Justification", why, "Why a gap that it explains is legitimate. A rule within this context needs one.");
    justification.classList.add("wide");
    return {
      fields: [banded.field, field("Legal basis", law), justification],
      read: () => ({ ...own, ...banded.read(), justification: why.value.trim() || undefined, legal_basis: law.value.trim() || undefined }),
    };
  });
}

export function repeated(given, make, addLabel) {
  const [parts, list] = [new Set(), h("div")];

  function add(own) {
    const part = make(own);
    const item = h("div", { className: "item" }, part.element, button("Remove", () => (parts.delete(part), item.remove()), "quiet"));
    parts.add(part);
    list.append(item);
    return item;
  }

  (given ?? []).forEach(add);
  const element = h("div", {}, list, button(addLabel, () => add({}).querySelector("select").focus()));
  return { element, parts, read: () => [...parts].map((part) => part.read()).filter(Boolean) };
}
