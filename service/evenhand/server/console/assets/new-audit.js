// A new audit: first the file, then its spec.
import { changed, go, href } from "./address.js";
import { get, getAll, post, record } from "./api.js";
import { action, button, card, empty, field, folded, h, heading, note, problem, row, select, table, tick, typed } from "./dom.js";
import { controls } from "./form/controls.js";
import { drafts, newDraft, specOf } from "./form/draft.js";
import { faultsOf } from "./form/faults.js";
import { specForm } from "./form/spec.js";
import { uploadForm } from "./upload.js";
import { counted } from "./words.js";

export function newAuditPage({ query, caller, signal }) {
  if (caller.scope === "read") return () => [heading("New audit"), empty(note("This key can only read. An audit needs one with the scope write."))];
  if (query.batch) return specPage(query, signal);
  const form = uploadForm({ model: query.model }, signal, (batch, file) => go(href("new", { batch: batch.id, spec: query.spec, file })));
  return () => [heading("New audit"), note("Step 1 of 2: the file.", query.spec && " The spec of the earlier audit comes next."), card("", form())];
}

async function specPage({ batch: batchId, spec: specId, file }, signal) {
  const [path, specPath] = [`batches/${encodeURIComponent(batchId)}`, `specs/${encodeURIComponent(specId)}`];
  const [batch, suggestion, catalog, saved, chosen] = await Promise.all([
    get(path),
    get(`${path}/suggested-spec`),
    get("catalog"),
    getAll("specs", { named: true }),
    specId && get(`${specPath}/draft`),
  ]);
  const draft = drafts.get(batchId, specId) ?? newDraft((chosen || suggestion).spec);
  const known = { columns: batch.columns, counts: suggestion.counts, notes: specId ? {} : suggestion.notes, metrics: catalog.data };
  // The latest version of the name, where saving would put a new one in its place.
  let inTheWay = null;
  let mayReplace = false;

  async function stored(spec, sha256) {
    const name = draft.name.trim();
    if (!name) return { spec };
    const versions = (await getAll("specs", { name: record(name) })).filter((version) => version.name === name && version.project === batch.project);
    const same = versions.find((version) => version.sha256 === sha256);
    if (same) return { spec_id: same.id };
    if (versions.length && !(mayReplace && inTheWay?.id === versions[0].id)) {
      [inTheWay, mayReplace] = [versions[0], false];
      throw Object.assign(new Error(), { errors: [{ field: "name", message: "A spec has this name already. Choose another, or tick the box below" }] });
    }
    return { spec_id: (await post("specs", { ...spec, name })).id };
  }

  const run = action(async () => {
    const spec = specOf(draft);
    const { sha256 } = await post(`${path}/trial`, spec);
    const audit = await post("audits", { ...(await stored(spec, sha256)), batch_ids: [batch.id], metadata: { file } });
    go(`#/audits/${audit.id}`);
  });
  const toggle = action(async () => {
    const spec = specOf(draft);
    Object.assign(draft, draft.json === undefined ? { json: JSON.stringify(spec, null, 2) } : { ...newDraft(spec), name: draft.name, json: undefined });
  });
  const swap = uploadForm({ model: batch.model, model_version: batch.model_version, stream: batch.stream }, signal, (other, name) => {
    drafts.set(other.id, specId, draft);
    go(changed({ batch: other.id, file: name }));
  });
  const startAgain = () => Object.assign(draft, newDraft((chosen || suggestion).spec), { json: undefined });

  const starts = [["", "A draft from the file"], ...saved.map((spec) => [spec.id, `${spec.name} v${spec.version}`])];
  if (specId && !saved.some((spec) => spec.id === specId)) starts.push([specId, "The earlier audit's spec"]);
  return () => {
    drafts.set(batchId, specId, draft);
    const faults = faultsOf(run.error, draft.spec);
    const hint = "Optional. A named spec can be used again, and by a monitor.";
    const editor = draft.json === undefined ? specForm(controls(draft, known, faults)) : card("", field("Spec", typed(draft, "json", { rows: 24, spellcheck: false, className: "code" }, "textarea")));
    const name = field("Save the spec as", typed(draft, "name", { maxLength: 200 }), { hint, fault: faults.take("name") });
    const replacing = inTheWay?.name === draft.name.trim() && `Save it as version ${inTheWay.version + 1}. Pipelines that ask for this name will then get it.`;
    return [
      heading("New audit", button("Start again", startAgain), toggle.button(draft.json === undefined ? "Edit as JSON" : "Back to the form")),
      note("Step 2 of 2: what the columns mean.", !specId && " This draft goes by their names, so check each part."),
      problem(toggle.error),
      aboutFile(batch, file, suggestion.first_rows),
      folded("Use another file, or another sheet", false, h("div", { key: batch.id }, swap())),
      starts.length > 1 && row(field("Start from", select(starts, specId, (spec) => go(changed({ spec: spec || null }))))),
      run.form(editor, row(name), replacing && h("p", {}, tick(replacing, mayReplace, (on) => (mayReplace = on))), faults.rest().map((message) => problem({ message })), run.submit("Run the audit")),
    ];
  };
}

function aboutFile(batch, name, rows) {
  const heads = batch.columns.map((column) => column.name).filter((column) => rows.length && Object.hasOwn(rows[0], column));
  return card(
    h("bdi", {}, name ?? "The file"),
    note(
      batch.sheet && ["Sheet ", h("bdi", {}, batch.sheet), ". "],
      `${counted(batch.rows, "row")} and ${counted(batch.columns.length, "column")}.`,
      batch.label_rows > 0 && ` It leaves out ${counted(batch.label_rows, "row")} under the header.`,
      batch.footer_rows > 0 && ` It leaves out ${counted(batch.footer_rows, "row")} of totals or notes.`,
    ),
    h("div", { className: "sample", tabIndex: 0, role: "region", "aria-label": "The first rows" }, table(heads, rows.map((own) => heads.map((head) => own[head])))),
  );
}
