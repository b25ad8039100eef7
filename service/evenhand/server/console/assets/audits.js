// The list of audits, from which some are ticked to be compared.
import { amend, changed, go, href, query } from "./address.js";
import { get, record } from "./api.js";
import { empty, field, h, heading, link, listing, note, row, select } from "./dom.js";
import { allModels, modelChoices, VERDICTS, zonesOfMonitors } from "./models.js";
import { moment, outcome, small, specName } from "./words.js";

const ticked = () => query().ticked?.split(",") ?? [];

export async function auditsPage({ caller, query: { model, verdict, project, after } }) {
  const filters = { model: model && record(model), verdict, project, starting_after: after, limit: 50 };
  const [page, models, zones] = await Promise.all([get("audits", filters), allModels(), zonesOfMonitors()]);
  const filter = (label, name, choices) => field(label, select(choices, query()[name], (value) => go(changed({ [name]: value || null, after: null }))));

  function box({ id, model, created_at }) {
    const onChange = ({ target }) => amend({ ticked: [...ticked().filter((other) => other !== id), ...(target.checked ? [id] : [])].join() || null });
    return h("input", { type: "checkbox", checked: ticked().includes(id), "aria-label": `Compare ${model ?? "the audit"} of ${created_at}`, onChange });
  }

  const cells = (audit) => [
    [h("bdi", {}, audit.model ?? "Unnamed"), " ", small(audit.model_version), " ", small(audit.metadata.file)],
    outcome(audit),
    audit.stream ?? "–",
    specName(audit),
    [link(`#/audits/${audit.id}`, moment(audit.tick ?? audit.created_at, zones.get(audit.monitor_id))), " ", small(audit.tick && "monitor")],
    audit.status === "succeeded" && box(audit),
  ];
  return () => [
    heading(
      "Audits",
      h("small", { role: "status" }, ticked().length < 2 ? "Tick two or more audits to compare them." : `${ticked().length} ticked.`),
      ticked().length > 1 && link(href("compare", { audits: ticked().join() }), "Compare", "button"),
    ),
    row(filter("Model", "model", modelChoices(models)), filter("Verdict", "verdict", VERDICTS), caller.projects.length > 1 && filter("Project", "project", [["", "Any"], ...caller.projects])),
    page.data.length
      ? listing(["Model", "Verdict", "Stream", "Spec", "Report", "Compare"], page.data.map(cells))
      : empty(note(model || verdict || project || after ? "No audit matches." : "There is no audit yet.")),
    h("div", { className: "actions pages" }, after && link(changed({ after: null }), "Newest", "button"), page.has_more && link(changed({ after: page.data.at(-1).id }), "Older", "button")),
  ];
}
