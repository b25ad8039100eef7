// A spec as a form. It shows the draft and changes it in place, so what runs is what it shows.
import { card, folded, note, row, tick } from "../dom.js";
import { adjustment, context, exclusion, outcome, protectedColumn, score, withColumn } from "./columns.js";
import { protectedNames } from "./draft.js";
import { measures, policy } from "./policy.js";

const MEANINGS = [["favourable", "Good for the person, like being hired"], ["adverse", "Bad for the person, like being flagged"]];
const OTHER_COLUMNS = { count: "People in each row", weight: "Sampling weight", person: "Person", id: "Id of the prediction", time: "Time" };
const PUBLISHED = { auditor: "Independent auditor", tool: "Tool", distribution_date: "Distribution date", data_source: "Source of the data", data_period: "Period of the data" };
const SEARCHED = [["demographic_parity", "Selection rate"], ["equal_opportunity", "True positive rate"], ["predictive_equality", "False positive rate"], ["accuracy_parity", "Accuracy"]];
const S = "context_schema";

export function specForm(form) {
  const { draft, get, repeated } = form;
  const part = (label, name, details, hint) => withColumn(form, label, `${S}.${name}`, (own) => details(form, `${S}.${name}`, own), { hint });
  const each = (name, noun, view, fresh) => repeated(`${S}.${name}`, noun, (path, own) => view(form, path, own), fresh);
  const combination = (names) => (_, path) => row(form.ticks("Columns to combine", path, names));
  const contexts = (get(`${S}.contexts`) ?? []).map(({ column }) => column).filter(Boolean);
  // A part that holds a choice or a fault is unfolded, so that nothing runs unseen. It then stays so.
  const more = (title, paths, body) => {
    if (paths.some((path) => get(path) !== undefined) || form.faults.under(...paths)) (draft.unfolded ??= {})[title] = true;
    return folded(title, draft.unfolded?.[title], body());
  };
  if (!get(`${S}.score`)) delete draft.spec.sweep;

  return [
    card(
      "What the model did",
      part("Decision", "decision", outcome, "What the model decided."),
      part("Score", "score", score, "The model's number, if any."),
      get(`${S}.score`) && row(form.number("Thresholds to try", "sweep.size", { put: (size) => sweep(form, "size", size), placeholder: 400 }), form.number("Tolerance at each", "sweep.tolerance", { put: (gap) => sweep(form, "tolerance", gap), placeholder: 0.2 })),
      part("True outcome", "label", outcome, "What happened, if known."),
      row(form.choice("A positive decision or high score is", `${S}.positive_is`, MEANINGS, { hint: "This decides who is called worse off, so check it." })),
    ),
    more("Amounts, rankings and the model in use", [`${S}.amount`, `${S}.rank`, `${S}.baseline`], () => [
      part("Amount", "amount", (_, path) => form.flag("Give gaps in per cent, from logarithms", `${path}.log`), "Pay, a price or a rate of interest."),
      part("Rank", "rank", (_, path) => form.column("One list for each", `${path}.within`), "A place in a list, where 1 is the best."),
      part("The model in use", "baseline", get(`${S}.decision`) ? baselineDecision : score, "Its answers on the same rows."),
    ]),
    card(
      "Who is compared",
      each("protected", "protected column", protectedColumn),
      tick("Also compare their combinations", draft.crossed, (on) => (draft.crossed = on)),
      (protectedNames(draft.spec).length > 2 || get(`${S}.intersections`)) && each("intersections", "combination", combination(protectedNames(draft.spec)), () => []),
    ),
    card(
      "Context",
      note("A legitimate reason for a gap, such as the department applied to. Groups are also compared among people who share it. An adjustment holds several columns equal at once, by regression."),
      each("contexts", "context", context),
      (contexts.length > 1 || get(`${S}.joint_contexts`)) && each("joint_contexts", "joint context", combination(contexts), () => []),
      each("adjustments", "adjustment", adjustment),
    ),
    more("Rows to leave out", [`${S}.exclude`], () => each("exclude", "exclusion", exclusion)),
    card("Policy", note("The limits that give a verdict. With none, the audit only measures."), policy(form)),
    get("preset") === "nyc_ll144" && card("For New York's published summary", publication(form)),
    more("Measures", ["metrics"], () => measures(form)),
    more("Other columns", [...Object.keys(OTHER_COLUMNS), "missing", "features"].map((name) => `${S}.${name}`), () => [
      row(
        Object.entries(OTHER_COLUMNS).map(([name, label]) => form.column(label, `${S}.${name}`, { hint: form.known.notes[`${S}.${name}`] })),
        get(`${S}.time`) && form.choice("Zone of its times", `${S}.time_zone`, [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])]),
        form.list("More ways to write “not known”", `${S}.missing`),
        form.ticks("The model's inputs", `${S}.features`, form.names),
      ),
    ]),
    more("Searches", ["explore"], () => searches(form, contexts)),
    more("Confidence and small groups", ["confidence", "small_groups", "conditioning"], () =>
      row(
        form.number("Confidence", "confidence", { placeholder: 0.95 }),
        form.number("Compare only groups of at least", "small_groups.min_size", { placeholder: 0 }),
        form.number("And of at least this share", "small_groups.min_share", { placeholder: get("preset") === "nyc_ll144" ? 0.02 : 0 }),
        form.choice("Weigh the strata", "conditioning.weights", [["size", "By their size"], ["equal", "Equally"]]),
      ),
    ),
  ];
}

const baselineDecision = (form, path) => [form.list("Its positive values", `${path}.positive`, { placeholder: "as for the decision" })];

// An empty `sweep` would still ask for one.
function sweep(form, member, value) {
  form.set(`sweep.${member}`, value);
  if (!Object.keys(form.get("sweep")).length) form.set("sweep", null);
}

function publication(form) {
  return row(
    Object.entries(PUBLISHED).map(([name, label]) => form.text(label, `publication.${name}`)),
    form.prose("Explanation of the data", "publication.data_explanation"),
    form.prose("Why small categories are left out", "publication.left_out.*"),
  );
}

function searches(form, contexts) {
  const columns = (noun, path) => form.repeated(path, noun, (own) => row(form.column("Column to search", `${own}.column`, { required: true })));
  const subgroups = form.get("explore.subgroups");
  return form.group(
    "explore",
    note("What a search finds never enters the verdict."),
    form.get(`${S}.score`) && form.flag("Judge the policy at every threshold", "explore.thresholds"),
    columns("column that may explain a gap", "explore.contexts"),
    form.flag("Look for the subgroups that are worst off", "explore.subgroups", (on) => form.set("explore.subgroups", on && { columns: [{}] })),
    subgroups && [
      columns("column that makes subgroups", "explore.subgroups.columns"),
      row(form.choice("Worst off in", "explore.subgroups.metric", SEARCHED), form.number("Most columns together", "explore.subgroups.depth", { placeholder: 3 }), form.ticks("Compare them within", "explore.subgroups.context", contexts)),
    ],
  );
}
