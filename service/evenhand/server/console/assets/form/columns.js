// The parts of the spec that name a column.
import { h, row } from "../dom.js";
import { asList, asNumber } from "./controls.js";
import { groupValues, outcomeValues } from "./values.js";

const ROLES = [["", "Neither"], ["sex", "Sex"], ["race_ethnicity", "Race/ethnicity"]];
const BLANKS = [["", "Not said"], ["missing", "Not known"], ["negative", "Negative"]];
const isNumeric = (form, name) => ["integer", "number"].includes(form.about(name)?.type);

// A choice of column, and `details` of it. Another column starts afresh.
export function withColumn(form, label, path, details, { hint, required } = {}) {
  const part = form.get(path);
  const put = (column) => form.set(path, column || required ? { column } : null);
  const beside = part?.column && details(part);
  const noted = form.known.notes[path]?.replaceAll("`", "");
  return form.group(path, row(form.column(label, `${path}.column`, { put, required, hint: noted ?? hint }), beside));
}

export function outcome(form, path, part) {
  const values = form.valuesOf(part.column);
  const marked = !part.out_of && !part.classes && !part.continuous;
  // These take the place of the marks.
  const instead = (member) => (value) => form.set(path, { column: part.column, ...(value && { [member]: value }) });
  const [isDecision, isLabel] = [path.endsWith("decision"), path.endsWith("label")];
  return [
    isDecision && isNumeric(form, part.column) && form.column("Out of", `${path}.out_of`, { put: instead("out_of"), hint: "Where the decision is a count: the column of how many applied." }),
    marked && (form.about(part.column)?.missing > 0 || part.blank) && form.choice("An empty cell is", `${path}.blank`, BLANKS),
    marked && (values ? outcomeValues(form, path, values) : [form.list("Positive values", `${path}.positive`), form.list("Negative values", `${path}.negative`)]),
    isDecision && (values?.length > 2 || part.classes) && form.flag("Each value in turn is positive", `${path}.classes`, instead("classes")),
    isLabel && (part.continuous || (isNumeric(form, part.column) && form.get("context_schema.score"))) && form.flag("It is a number on the score's scale", `${path}.continuous`, instead("continuous")),
  ];
}

function readCut(text) {
  const [, number, percent] = /^\s*top\s*([\d.]+)\s*(%?)\s*$/i.exec(text) ?? [];
  return number ? (percent ? { share: number / 100 } : { top: Number(number) }) : asNumber(text.toLowerCase());
}

const writeCut = (cut) => (cut.top ? `top ${cut.top}` : cut.share ? `top ${Number((cut.share * 100).toPrecision(12))}%` : String(cut));

export function score(form, path, part) {
  const end = (label, at) => form.number(label, `${path}.range.${at}`, { placeholder: at, put: (value) => form.set(`${path}.range`, (part.range ?? [0, 1]).with(at, value)) });
  const put = (cut) => form.set(`${path}.threshold`, typeof cut === "object" ? { ...cut, within: part.threshold?.within } : cut);
  return [
    end("Lowest possible", 0),
    end("Highest possible", 1),
    form.text("Positive from", `${path}.threshold`, { read: readCut, write: writeCut, put, placeholder: "try them all", hint: "A number, median, top 10 or top 20%." }),
    typeof part.threshold === "object" && form.column("The top of each", `${path}.threshold.within`),
  ];
}

function bands(form, path, part) {
  const read = (text) => (/^\s*\d+ equal\s*$/.test(text) ? { quantiles: parseInt(text) } : text.trim() === "mean" ? "mean" : asList(text).map(asNumber));
  const write = (bins) => (bins.quantiles ? `${bins.quantiles} equal` : [bins].flat().join(", "));
  const hint = "Edges such as 25, 45; or mean; or 4 equal.";
  return [
    (isNumeric(form, part.column) || part.bins) && form.text("Bands", `${path}.bins`, { read, write, hint, placeholder: "each value apart" }),
    (part.bins || part.labels) && form.list("Names of the bands", `${path}.labels`),
  ];
}

function sorting(form, path, part, isProtected) {
  const values = !part.bins && form.valuesOf(part.column);
  if (values) return groupValues(form, path, values, isProtected);
  const hint = "One to a line, such as: North = N, north east";
  return [form.list(isProtected ? "Values that name no group" : "Values that are not known", `${path}.${isProtected ? "unknown" : "missing"}`), !part.bins && form.mapping("Values that are the same", `${path}.merge`, asList, hint)];
}

export function protectedColumn(form, path, given) {
  const reference = (groups) => {
    const hint = "The others are compared with it.";
    return groups ? form.choice("Reference group", `${path}.reference`, [["", "No reference"], ...groups], { hint }) : form.text("Reference group", `${path}.reference`, { hint, placeholder: "none" });
  };
  const estimated = form.flag("Its groups are estimated, as probabilities", `${path}.probabilities`, (on) => form.set(path, on ? { column: "", probabilities: {} } : {}));
  if (given.probabilities) {
    const hint = "A group and its column on each line, such as: Black = p_black";
    const put = (map) => (given.probabilities = map || {});
    return row(form.text("Name of the attribute", `${path}.column`, { required: true }), reference(Object.keys(given.probabilities)), form.mapping("Probabilities", `${path}.probabilities`, String, hint, put), estimated);
  }
  const details = (part) => [
    reference(!part.bins && form.valuesOf(part.column)?.map(({ value }) => value)),
    bands(form, path, part),
    form.get("preset") === "nyc_ll144" && form.choice("For New York, it is", `${path}.role`, ROLES),
    sorting(form, path, part, true),
  ];
  return h("div", {}, withColumn(form, "Protected column", path, details, { required: true }), !given.column && estimated);
}

const justified = (form, path) => [
  form.text("Legal basis", `${path}.legal_basis`, { placeholder: "optional" }),
  form.prose("Justification", `${path}.justification`, { hint: "Why a gap that it explains is legitimate. A rule within it needs one." }),
];

export const context = (form, path) =>
  withColumn(form, "Context column", path, (part) => [bands(form, path, part), justified(form, path), sorting(form, path, part, false)], { required: true });

export const adjustment = (form, path, part) =>
  row(
    form.text("Name of the adjustment", `${path}.name`, { required: true }),
    justified(form, path),
    form.ticks("Columns to hold equal", `${path}.columns`, form.names),
    part.columns?.some((name) => isNumeric(form, name)) && form.ticks("Those whose numbers are codes", `${path}.categories`, part.columns.filter((name) => isNumeric(form, name))),
  );

export const exclusion = (form, path) =>
  row(
    form.column("Leave out where", `${path}.column`, { required: true }),
    form.list("Is one of", `${path}.values`, { required: true }),
    form.prose("Reason for leaving them out", `${path}.reason`, { required: true, hint: "The report gives it, with how many of each group are left out." }),
  );
