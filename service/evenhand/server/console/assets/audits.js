// The lists of models and of audits.
import { get, queryString } from "./api.js";
import { button, empty, field, h, heading, link, note, row, select } from "./dom.js";
import { pagedTable } from "./paging.js";
import { moment, outcome, period, small, specName } from "./words.js";

const VERDICTS = [["", "Any"], ["pass", "Pass"], ["fail", "Fail"], ["inconclusive", "Inconclusive"]];
const start = (caller) => caller.scope !== "read" && link("#/new", "Audit a file", "button primary");
const opened = (audit) => [link(`#/audits/${audit.id}`, moment(audit.tick ?? audit.created_at)), " ", small(audit.tick && "monitor")];
// A filter is a CSV record, so a name with a comma needs quotes.
const exactly = (name) => (/[",]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
const failuresFirst = (audits) => audits.toSorted((one, other) => (other.verdict === "fail") - (one.verdict === "fail"));

async function filters(page, query) {
  const { data } = await get("models", { limit: 100 });
  const names = new Map(data.map(({ model }) => [exactly(model), model]));
  // The address may ask for what the lists do not offer, such as several values.
  const offer = (choices, asked) => (asked && !new Map(choices).has(asked) ? [...choices, asked] : choices);
  const filter = (name, choices) =>
    select(offer(choices, query[name]), query[name], {
      onchange: (event) => (location.hash = `#/${page}${queryString({ ...query, [name]: event.target.value || null })}`),
    });
  return row(field("Model", filter("model", [["", "Any"], ...names])), field("Verdict", filter("verdict", VERDICTS)));
}

export async function modelsPage({ caller, query }) {
  const filtered = Object.keys(query).length > 0;
  const [choices, listing] = await Promise.all([
    filters("models", query),
    pagedTable({
      path: "models",
      query,
      cursor: "model",
      heads: ["Model", "Verdict", "Stream", "Spec", "Period", "Report"],
      rows: ({ model, project, audits }) =>
        failuresFirst(audits).map((audit) => [
          [link(`#/audits${queryString({ model: exactly(model) })}`, model), " ", small(audit.model_version), " ", small(caller.projects.length > 1 && project)],
          outcome(audit),
          audit.stream ?? "–",
          [specName(audit), " ", small(audit.protected.join(", "))],
          period(audit.period),
          [link(`#/audits/${audit.id}`, moment(audit.created_at)), " ", small(audit.tick && "monitor")],
        ]),
      ifEmpty: filtered
        ? empty(note("No model matches."))
        : empty(
            h("h2", {}, "No model has been audited yet"),
            note("Upload a file of predictions, say what its columns mean, and read the report. Audits with no model's name are under ", link("#/audits", "Audits"), "."),
            start(caller),
          ),
    }),
  ]);
  const inUse = filtered || listing.querySelector("table");
  return [heading("Models", inUse && start(caller)), inUse && choices, listing];
}

export async function auditsPage({ query }) {
  const chosen = new Map();
  const compare = button("Compare", () => (location.hash = `#/compare?audits=${[...chosen.keys()]}`));
  const hint = h("small", { role: "status" });

  function choose(audit, on) {
    if (on) chosen.set(audit.id, audit.provenance.spec_sha256);
    else chosen.delete(audit?.id);
    const mixed = new Set(chosen.values()).size > 1;
    compare.disabled = chosen.size < 2 || mixed;
    hint.textContent = mixed ? "These have different specs." : chosen.size < 2 ? "Tick two or more audits of one spec." : `${chosen.size} ticked.`;
  }

  const box = (audit) =>
    audit.status === "succeeded" &&
    h("input", { type: "checkbox", ariaLabel: `Compare ${audit.model ?? audit.id}`, onchange: (event) => choose(audit, event.target.checked) });
  const [choices, listing] = await Promise.all([
    filters("audits", query),
    pagedTable({
      path: "audits",
      query,
      heads: ["Model", "Verdict", "Stream", "Spec", "Report", "Compare"],
      rows: (audit) => [[[audit.model ?? "Unnamed", " ", small(audit.model_version)], outcome(audit), audit.stream ?? "–", specName(audit), opened(audit), box(audit)]],
      ifEmpty: empty(note(Object.keys(query).length ? "No audit matches." : "There is no audit yet.")),
    }),
  ]);
  choose();
  return [heading("Audits", hint, compare), choices, listing];
}
