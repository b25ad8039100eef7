// Puts each of the service's refusals at the control that causes it, and in the form's words.

const WORDS = {
  positive: "Positive", negative: "Negative", blank: "An empty cell is", missing: "Not known", unknown: "No known group", exclude: "Rows to leave out",
  merge: "The same as", reference: "Reference group", range: "Lowest possible and Highest possible", threshold: "Positive from", bins: "Bands",
  min: "At least", max: "At most", field: "Judge", attributes: "For", context: "Within", contexts: "Context", protected: "Who is compared",
  justification: "Justification", decision: "Decision", score: "Score", label: "True outcome", amount: "Amount", rank: "Rank", metrics: "Measures",
  count: "People in each row", weight: "Sampling weight", positive_is: "A positive decision or high score is", baseline: "The model in use",
  sweep: "Thresholds to try", features: "The model's inputs", intersections: "Combinations", person: "Person", classes: "Each value in turn is positive",
  '"evidence": "point"': "Evidence: The figure alone", '"role": "sex"': "For New York, it is: Sex",
};
const MEMBER_OF = { unknown_reference: "reference", unjustified_context: "justification", score_out_of_range: "range.1" };

function reworded(message) {
  const text = message.replace(/`([^`]+)`/g, (_, member) => `“${Object.hasOwn(WORDS, member) ? WORDS[member] : member}”`);
  return `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;
}

// The path of the part of the spec that names a column.
function pathTo(column, part, path) {
  if (part === column) return path.replace(/\.column$/, "");
  if (!part || typeof part !== "object") return null;
  return Object.entries(part).reduce((found, [name, inner]) => found ?? pathTo(column, inner, `${path}.${name}`), null);
}

// A control takes the faults at or under its path. Inner controls are made first, so each goes to the nearest.
export function faultsOf(error, spec) {
  const ofColumn = error?.column && pathTo(error.column, spec.context_schema, "context_schema");
  const [byColumn, member] = [ofColumn && (!error.errors || MEMBER_OF[error.code]), MEMBER_OF[error?.code]];
  let left = !error ? [] : byColumn ? [{ field: `${ofColumn}.${member ?? "column"}`, message: error.message }] : (error.errors ?? [{ field: "", message: error.message }]);

  function take(path) {
    const own = left.filter(({ field }) => field === path || field.startsWith(`${path}.`));
    left = left.filter((fault) => !own.includes(fault));
    return own.map(({ message }) => reworded(message)).join(" ") || null;
  }

  const under = (...paths) => left.some(({ field }) => paths.some((path) => field.startsWith(path)));
  return { take, under, rest: () => left.map(({ field, message }) => (field && `${field}: `) + reworded(message)) };
}
