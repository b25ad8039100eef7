// Models side by side, on accuracy and fairness.
import { get } from "./api.js";
import { heading, link, note, table } from "./dom.js";
import { figureViewer } from "./figures.js";
import { badge, percent, small, withInterval } from "./words.js";

export async function comparePage({ query: { audits }, signal }) {
  const { figures, models } = await get("comparisons", { audits });

  function tableFor(figure) {
    return table(["Model", "Verdict", "Accuracy and interval", "Figure and interval", "Beaten on both?"], models.map((model, at) => {
      const { value, interval, unbeaten } = model.figures[figures.indexOf(figure)];
      return [
        [`${at + 1}. `, link(`#/audits/${model.audit_id}`, model.model ?? model.audit_id), " ", small(model.model_version)],
        badge(model.verdict ?? "succeeded"),
        withInterval(model.accuracy, model.accuracy_interval, percent),
        withInterval(value, interval),
        unbeaten === null ? "–" : unbeaten ? "No" : "Yes",
      ];
    }));
  }

  const offered = figures.filter((figure) => figure.has_rule || ["value", "fair_rate"].includes(figure.field));
  const first = offered.find((figure) => figure.has_rule) ?? offered[0];
  return [
    heading("Compare models"),
    note("A model is beaten if another is at least as good on both accuracy and the figure, and better on one. That goes by the values alone, so look at the intervals too."),
    await figureViewer({ path: "comparisons", query: { audits }, figures: offered, first, tableFor, signal }),
  ];
}
