// A spec as a form. Each part keeps the members that it does not show, so nothing is lost on the way to JSON and back.
import { card, field, h, note, row, select, tick } from "./dom.js";
import { column, context, outcome, protectedColumn, repeated, score } from "./spec-columns.js";
import { metricChoice, rule } from "./spec-policy.js";

const PRESETS = [["", "None"], ["four_fifths", "Four-fifths rule"], ["nyc_ll144", "New York City, Local Law 144"]];
const MEANINGS = [["favourable", "Good for the person, like being hired"], ["adverse", "Bad for the person, like being flagged"]];
const OTHER_COLUMNS = { count: "People in each row", weight: "Sampling weight", id: "Id of the prediction", time: "Time" };

export function specForm(spec, notes, known) {
  const schema = spec.context_schema ?? {};
  const noted = (path) => notes[`context_schema.${path}`]?.replaceAll("`", "");
  const decision = outcome("Decision", schema.decision, known, noted("decision") ?? "What the model decided.");
  const label = outcome("True outcome", schema.label, known, "What happened, if known.");
  const scored = score(schema.score, known, noted("score") ?? "The model's number, if any.");
  const meaning = select(MEANINGS, schema.positive_is);
  const groups = repeated(schema.protected, (given) => protectedColumn(given, known), "Add a protected column");
  const contexts = repeated(schema.contexts, (given) => context(given, known), "Add a context");
  const crossed = tick("Also compare their combinations", { checked: Boolean(schema.intersections?.length) });
  const others = Object.keys(OTHER_COLUMNS).map((name) => [name, column(known, schema[name])]);
  const metrics = metricChoice(spec.metrics, known.metrics);
  const preset = select(PRESETS, spec.preset);
  const names = (list) => list.read().map((part) => part.column);
  const rules = repeated(spec.policy, (given) => rule({ ...(!given.metric && newRule()), ...given }, known.metrics, spec.metrics ?? [], () => names(groups), () => names(contexts)), "Add a rule");
  const protectedCard = card("Who is compared", groups.element, crossed);
  const contextCard = card("Context", note("A legitimate reason for a gap, such as the department applied to. Groups are also compared among people who share it."), contexts.element);
  const showRoles = () => protectedCard.classList.toggle("with-roles", preset.value === "nyc_ll144");
  preset.onchange = showRoles;
  showRoles();
  for (const part of [protectedCard, contextCard]) {
    for (const event of ["change", "click"]) part.addEventListener(event, () => rules.parts.forEach((own) => own.refresh()));
  }

  // A score with no threshold has only its FairRate to judge.
  function newRule() {
    const swept = !decision.read() && scored.read() && scored.read().threshold === undefined;
    return swept ? { metric: "demographic_disparity", field: "fair_rate", evidence: "point" } : { metric: "disparate_impact" };
  }

  function read() {
    const [attributes, strata] = [names(groups), names(contexts)];
    const stillThere = (sets, declared) => (sets ?? []).filter((set) => set.every((name) => declared.includes(name)));
    const kept = stillThere(schema.intersections, attributes);
    const pairs = attributes.flatMap((one, at) => attributes.slice(at + 1).map((other) => [one, other]));
    const context_schema = {
      ...schema,
      decision: decision.read(),
      score: scored.read(),
      label: label.read(),
      positive_is: meaning.value,
      protected: groups.read(),
      intersections: crossed.box.checked ? (kept.length ? kept : pairs) : [],
      contexts: contexts.read(),
      joint_contexts: stillThere(schema.joint_contexts, strata),
      ...Object.fromEntries(others.map(([name, control]) => [name, control.value || undefined])),
    };
    const whole = { ...spec, preset: preset.value || undefined, context_schema, metrics: metrics.read(), policy: rules.read() };
    // A stored spec has these written out, and they would conflict with the change.
    if (!context_schema.score) delete whole.sweep;
    if (preset.value !== (spec.preset ?? "") && [preset.value, spec.preset].includes("nyc_ll144")) delete whole.small_groups;
    return whole;
  }

  const cards = [
    card("What the model did", decision.element, scored.element, label.element, row(field("A positive decision or high score is", meaning, "This decides who is called worse off, so check it."))),
    protectedCard,
    contextCard,
    card("Policy", note("The limits that give a verdict. With none, the audit only measures."), row(field("Preset", preset)), rules.element),
    card("Measures and other columns", metrics.element, row(others.map(([name, control]) => field(OTHER_COLUMNS[name], control, noted(name))))),
  ];
  return { cards, read };
}
