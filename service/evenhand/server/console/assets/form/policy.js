// The parts of the spec that choose measures and set limits on them.
import { button, coded, h, note, row } from "../dom.js";
import { FAIR_RATE } from "../words.js";
import { asNumber } from "./controls.js";
import { protectedNames, specOf } from "./draft.js";

const PRESETS = [["", "None"], ["four_fifths", "Four-fifths rule"], ["nyc_ll144", "New York City, Local Law 144"]];
const PRESET_ADDS = {
  four_fifths: "It adds this rule: each group's selection rate is at least 0.8 times the highest group's, and a fail needs a significant gap. ",
  nyc_ll144: "It gives the impact ratios by sex, by race or ethnicity and by both, and sets no limit. Categories under 2% have no ratio.",
};
const EVIDENCE = [["interval", "The whole interval"], ["significant", "The figure, and a significant gap"], ["point", "The figure alone"]];
const SEVERITIES = [["error", "Fails the audit"], ["warning", "Only warns"]];
const LIMIT_TO_SET = { lower: "Lower is fairer, so set “At most”.", higher: "Higher is fairer, so set “At least”.", zero: "Nearer to 0 is fairer, so set both limits." };
const worded = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function policy(form) {
  const preset = form.get("preset");

  function takeOver() {
    const others = (form.get("metrics") ?? []).filter(({ id, name }) => (name ?? id) !== "disparate_impact");
    form.set("metrics", [{ id: "disparate_impact", against: "highest", min_benchmark_share: 0.02 }, ...others]);
    form.set("policy", [{ name: "four_fifths", metric: "disparate_impact", min: 0.8, evidence: "significant" }, ...(form.get("policy") ?? [])]);
    form.set("preset", null);
  }

  // A score with no threshold has only its FairRate to judge.
  function fresh() {
    const { decision, score, amount, rank } = form.get("context_schema");
    if (decision || score?.threshold !== undefined) return { metric: "disparate_impact" };
    return score ? { metric: "demographic_disparity", field: "fair_rate", evidence: "point" } : { metric: amount ? "amount_parity" : rank ? "exposure_parity" : "base_rate_parity" };
  }

  return [
    row(form.choice("Preset", "preset", PRESETS)),
    preset && note(PRESET_ADDS[preset], preset === "four_fifths" && button("Change that rule", takeOver, "quiet")),
    form.repeated("policy", "rule", (path, own) => rule(form, path, own), fresh),
  ];
}

function rule(form, path, own) {
  const schema = specOf(form.draft).context_schema;
  const named = (form.get("metrics") ?? []).filter((request) => request.name);
  const metric = form.known.metrics.find(({ id }) => id === (named.find(({ name }) => name === own.metric)?.id ?? own.metric));
  const measures = [...form.known.metrics.map(({ id, title }) => [id, title]), ...named.map(({ name }) => name)];
  const fields = [["value", "Its value"], ...(schema.baseline ? [["change", "Its change from the model in use"]] : []), ...(metric?.sweeps && schema.score ? [["fair_rate", "Its FairRate"]] : [])];
  const judge = (field) => Object.assign(own, { field }, field === "fair_rate" && { evidence: "point" });

  function among(label, member, whenNone, singles, sets) {
    const lists = [...singles.filter(Boolean).map((name) => [name]), ...(sets ?? []), ...(own[member] ? [own[member]] : [])];
    const choices = new Map([["", whenNone], ...lists.map((list) => [JSON.stringify(list), list.join(" × ") || "Everyone together"])]);
    return form.choice(label, `${path}.${member}`, [...choices], { value: own[member] ? JSON.stringify(own[member]) : "", put: (list) => (own[member] = list ? JSON.parse(list) : undefined) });
  }

  const contexts = [...(schema.contexts ?? []).map(({ column }) => column), ...(schema.adjustments ?? []).map(({ name }) => name)];
  const reading = own.field === "fair_rate" ? `${FAIR_RATE} ${LIMIT_TO_SET.higher}` : (own.field ?? "value") === "value" && metric && coded(`${metric.formula} ${metric.reading} ${LIMIT_TO_SET[metric.direction]}`);
  return row(
    form.choice("Measure", `${path}.metric`, measures),
    among("For", "attributes", "All groups", protectedNames(form.draft.spec), schema.intersections),
    among("Within", "context", "No context", contexts, schema.joint_contexts),
    form.choice("Judge", `${path}.field`, [...fields, ...(metric?.forms ?? []).map((name) => [name, worded(name)])], { put: judge }),
    form.number("At least", `${path}.min`),
    form.number("At most", `${path}.max`),
    form.choice("Evidence", `${path}.evidence`, EVIDENCE),
    form.choice("If it is broken", `${path}.severity`, SEVERITIES),
    form.text("Name of the rule", `${path}.name`, { placeholder: "optional" }),
    form.number("Least share of people compared", `${path}.min_coverage`, { placeholder: 0.5 }),
    (own.context?.length > 0 || own.each_stratum) && form.flag("Judge each stratum on its own", `${path}.each_stratum`),
    h("small", { className: "wide" }, reading),
  );
}

// A control for one of a metric's options, from its JSON Schema in the catalog.
function option(form, name, path, declared) {
  const schema = { ...declared, ...declared.anyOf?.[0] };
  const [label, hint] = [worded(name), schema.description && coded(schema.description)];
  const entries = Object.values(schema.patternProperties ?? {})[0];
  if (schema.enum) return form.choice(label, path, schema.enum.map((value) => [value, worded(value)]), { hint, value: form.get(path) ?? schema.default });
  if (schema.type === "string") return form.column(label, path, { hint });
  if (entries) return form.mapping(label, path, entries.type === "number" ? asNumber : String, [hint, " One to a line, as: name = value"]);
  if (schema.items?.type === "string") return form.ticks(label, path, form.names);
  if (schema.items) return h("fieldset", {}, h("legend", {}, label), form.repeated(path, "answer", (own) => row(Object.entries(schema.items.properties).map(([inner, its]) => option(form, inner, `${own}.${inner}`, its)))));
  if (schema.type === "object") return h("small", { className: "wide" }, `“${label}” can be given under “Edit as JSON”.`);
  return form.number(label, path, { hint, placeholder: schema.default });
}

export function measures(form) {
  const choices = [["", "Choose…"], ...form.known.metrics.map(({ id, title }) => [id, title])];

  function one(path, request) {
    const metric = form.known.metrics.find(({ id }) => id === request.id);
    return row(
      form.choice("Measure to take", `${path}.id`, choices, { required: true, put: (id) => form.set(path, { id }) }),
      metric && Object.keys(metric.options).length > 0 && form.text("Its own name", `${path}.name`, { placeholder: "optional" }),
      Object.entries(metric?.options ?? {}).map(([name, schema]) => option(form, name, `${path}.${name}`, schema)),
    );
  }

  const usual = form.get("preset") ? "disparate impact, which the preset needs" : "the usual ones that the columns allow";
  return [note(`With none listed, the audit takes ${usual}. It always takes those that a rule is on.`), form.repeated("metrics", "measure", one)];
}
