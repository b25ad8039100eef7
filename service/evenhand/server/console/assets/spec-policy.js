// The parts of the spec's form that choose metrics and set limits on them.
import { coded, field, fill, h, note, options, row, select, tick } from "./dom.js";
import { FAIR_RATE } from "./words.js";

// This needs one of two options, so the catalog marks neither as required.
const NEEDS_AN_OPTION = ["strategic_minimax_fairness"];
const LIMIT_TO_SET = { lower: "Lower is fairer, so set “At most”.", higher: "Higher is fairer, so set “At least”.", zero: "Nearer to 0 is fairer, so set both limits." };
// The others need options or features, which are given in JSON.
const isSimple = (metric) => !metric.required_options.length && !["features", "amount", "rank"].some((input) => metric.inputs.includes(input)) && !NEEDS_AN_OPTION.includes(metric.id);

export function metricChoice(given, catalog) {
  const listed = (given ?? []).map((metric) => (typeof metric === "string" ? { id: metric } : metric));
  const isListed = (id) => listed.some((metric) => metric.id === id);
  const ticks = catalog
    .filter((metric) => isSimple(metric) || isListed(metric.id))
    .map((metric) => tick(metric.title, { value: metric.id, checked: isListed(metric.id), title: metric.formula }));
  const ticked = () => ticks.filter(({ box }) => box.checked).map(({ box }) => box.value);
  const summary = h("summary");
  const count = () => (summary.textContent = `Measures: ${ticked().length ? `${ticked().length} chosen` : "the usual ones that the columns allow"}`);
  count();

  function read() {
    const chosen = [...listed.filter((metric) => ticked().includes(metric.id)), ...ticked().filter((id) => !isListed(id))];
    return chosen.length ? chosen : undefined;
  }

  const advice = note("Tick none for the usual ones. Measures that need options are given under “Edit as JSON”.");
  return { element: h("details", { onchange: count }, summary, advice, h("div", { className: "ticks" }, ticks)), read };
}

// A choice among lists of columns, which follows the columns that the form declares.
function columnChoice(given, whenNone, declared) {
  const control = h("select");

  function refresh() {
    const chosen = control.options.length ? control.value : given?.length ? JSON.stringify(given) : "";
    const lists = new Set([...declared().map((name) => JSON.stringify([name])), chosen].filter(Boolean));
    fill(control, options([["", whenNone], ...[...lists].map((list) => [list, JSON.parse(list).join(" × ")])]));
    control.value = chosen;
  }

  refresh();
  return { control, refresh, read: () => (control.value ? JSON.parse(control.value) : given?.length === 0 ? [] : undefined) };
}

// `listed` are the spec's own metrics, which may have options and a name.
export function rule(own, catalog, listed, attributes, contexts) {
  const ids = new Map(listed.map((metric) => [metric.name ?? metric.id ?? metric, metric.id ?? metric]));
  const entry = (key) => catalog.find(({ id }) => id === (ids.get(key) ?? key));
  const keys = new Set([...catalog.filter(isSimple).map(({ id }) => id), ...ids.keys(), own.metric]);
  const metric = select([...keys].map((key) => [key, entry(key)?.id === key ? entry(key).title : key]), own.metric);
  const [groups, context] = [columnChoice(own.attributes, "All groups", attributes), columnChoice(own.context, "No context", contexts)];
  const [least, most] = [own.min, own.max].map((value) => h("input", { type: "number", step: "any", value: value ?? "" }));
  const fields = new Map([["value", "Its value"], ["fair_rate", "Its FairRate"]]);
  const figure = select([...fields, ...(own.field && !fields.has(own.field) ? [own.field] : [])], own.field ?? "value");
  const evidence = select([["interval", "The whole interval"], ["point", "The figure alone"]], own.evidence);
  const reading = h("small", { className: "wide" });
  const limit = (control) => (control.value === "" ? undefined : control.valueAsNumber);

  function explain() {
    const chosen = figure.value === "value" && entry(metric.value);
    const ofValue = chosen && coded(`${chosen.formula} ${chosen.reading} ${LIMIT_TO_SET[chosen.direction]}`);
    fill(reading, figure.value === "fair_rate" ? `${FAIR_RATE} ${LIMIT_TO_SET.higher}` : ofValue);
    if (figure.value === "fair_rate") evidence.value = "point";
  }

  const requireLimit = () => least.setCustomValidity(least.value || most.value ? "" : "Give “At least” or “At most”.");
  metric.onchange = figure.onchange = explain;
  least.oninput = most.oninput = requireLimit;
  requireLimit();
  explain();
  return {
    element: row(
      field("Measure", metric), field("For", groups.control), field("Within", context.control), field("Judge", figure),
      field("At least", least), field("At most", most), field("Evidence", evidence), reading,
    ),
    refresh: () => [groups, context].forEach((choice) => choice.refresh()),
    read: () => ({
      ...own, metric: metric.value, attributes: groups.read(), context: context.read(),
      field: figure.value, min: limit(least), max: limit(most), evidence: evidence.value,
    }),
  };
}
