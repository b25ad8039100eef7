// Models side by side, on accuracy and fairness.
import { get } from "./api.js";
import { heading, link, listing, note } from "./dom.js";
import { figureViewer } from "./figures.js";
import { badge, moment, percent, small, withInterval } from "./words.js";

// Two audits of one model differ in these, or else in when they were made.
function particulars({ model_version, stream, spec_name, threshold, people }) {
  const cut = threshold?.top ?? threshold?.share ?? threshold;
  const parts = [model_version && `version ${model_version}`, stream !== "default" && stream, spec_name, cut !== null && `cut at ${cut}`, `${people.toLocaleString("en")} people`];
  return parts.filter(Boolean).join(" · ");
}

export async function comparePage({ query: { audits } }) {
  const { figures, models } = await get("comparisons", { audits });

  function tableFor(figure) {
    return listing(["Model", "Audited", "Verdict", "Accuracy and interval", "Figure and interval", "Beaten on both?"], models.map((model, at) => {
      const { value, interval, unbeaten } = model.figures[figures.indexOf(figure)];
      return [
        [`${at + 1}. `, link(`#/audits/${model.audit_id}`, model.model ?? model.audit_id), " ", small(particulars(model))],
        [moment(model.created_at), " ", small(`…${model.audit_id.slice(-6)}`)],
        badge(model.verdict ?? "succeeded"),
        withInterval(model.accuracy, model.accuracy_interval, percent),
        withInterval(value, interval),
        unbeaten === null ? "–" : unbeaten ? "No" : "Yes",
      ];
    }));
  }

  const offered = figures.filter((figure) => figure.has_rule || ["value", "fair_rate"].includes(figure.field));
  const viewer = await figureViewer({ path: "comparisons", query: { audits }, figures: offered, first: offered[0], tableFor });
  return () => [
    heading("Compare models"),
    note("A model is beaten if another is at least as good on both accuracy and the figure, and better on one. That goes by the values alone, so look at the intervals too."),
    viewer(),
  ];
}
