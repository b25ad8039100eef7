// The list of models, with the failures first.
import { amend, changed, href, query } from "./address.js";
import { getAll } from "./api.js";
import { empty, field, h, heading, link, listing, note, row, select } from "./dom.js";
import { counted, moment, outcome, period, reviewed, small, specName } from "./words.js";

export const VERDICTS = [["", "Any"], ["fail", "Fail"], ["inconclusive", "Inconclusive"], ["pass", "Pass"]];
const WORST_FIRST = ["fail", "inconclusive", "pass", null];
const ON_A_PAGE = 50;
const worstFirst = (items) => items.toSorted((one, other) => WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict));

export const allModels = () => getAll("models", {}, "model");
export const modelChoices = (models) => [["", "Any"], ...new Set(models.map(({ model }) => model))];
export const zonesOfMonitors = async () => new Map((await getAll("monitors")).map((monitor) => [monitor.id, monitor.time_zone]));

export async function modelsPage({ caller }) {
  const [models, zones] = await Promise.all([allModels(), zonesOfMonitors()]);
  const start = () => caller.scope !== "read" && link("#/new", "Audit a file", "button primary");
  const several = caller.projects.length > 1;
  const having = (verdict) => models.filter((model) => model.verdict === verdict).length.toLocaleString("en");

  const rows = ({ model, project, audits }) =>
    worstFirst(audits).map((audit) => [
      [link(href("audits", { model, project: several ? project : null }), model), " ", small(audit.model_version)],
      outcome(audit),
      ...(several ? [project] : []),
      [specName(audit), " ", small(audit.protected.join(", ")), " ", small(audit.stream !== "default" && audit.stream)],
      period(audit.period, zones.get(audit.monitor_id)),
      [link(`#/audits/${audit.id}`, moment(audit.created_at, zones.get(audit.monitor_id))), " ", small(audit.tick && "monitor")],
      [reviewed(audit.review), " ", caller.scope === "admin" && audit.verdict && link(`#/audits/${audit.id}?review=new`, "Add a review")],
    ]);

  function list() {
    const asked = query();
    const matching = worstFirst(models).filter((model) => ["model", "verdict", "project"].every((name) => !asked[name] || model[name] === asked[name]));
    const pages = Math.ceil(matching.length / ON_A_PAGE);
    const page = Math.max(1, Math.min(parseInt(asked.page) || 1, pages));
    const filter = (label, name, choices) => field(label, select(choices, asked[name], (value) => amend({ [name]: value || null, page: null })));
    const heads = ["Model", "Verdict", ...(several ? ["Project"] : []), "Spec", "Period", "Report", "Review"];
    const turn = (to, text) => to >= 1 && to <= pages && link(changed({ page: to }), text, "button");
    return [
      h("p", { className: "note", role: "status" }, `Of ${counted(models.length, "model")}: ${having("fail")} failing, ${having("inconclusive")} inconclusive, ${having("pass")} passing.`),
      row(filter("Model", "model", modelChoices(models)), filter("Verdict", "verdict", VERDICTS), several && filter("Project", "project", [["", "Any"], ...caller.projects])),
      matching.length ? listing(heads, matching.slice((page - 1) * ON_A_PAGE, page * ON_A_PAGE).flatMap(rows)) : empty(note("No model matches.")),
      pages > 1 && h("div", { className: "actions pages" }, small(`Page ${page} of ${pages}`), turn(page - 1, "Previous"), turn(page + 1, "Next")),
    ];
  }

  const none = () =>
    empty(
      h("h2", {}, "No model has been audited yet"),
      note("Upload a file of predictions, say what its columns mean, and read the report. Audits with no model's name are under ", link("#/audits", "Audits"), "."),
      start(),
    );
  return () => (models.length ? [heading("Models", start()), list()] : [heading("Models"), none()]);
}
