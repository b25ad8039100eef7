// A new audit: first the file, then its spec.
import { get, post, upload } from "./api.js";
import { attempt, button, card, empty, field, fill, h, heading, note, row, select } from "./dom.js";
import { specForm } from "./spec.js";
import { counted } from "./words.js";

const text = (name, placeholder = "") => h("input", { name, placeholder, maxLength: 200 });

export function newAuditPage({ query, caller, signal }) {
  if (caller.scope === "read") return [heading("New audit"), empty(note("This key can only read. An audit needs one with the scope write."))];
  return query.batch ? specPage(query) : filePage(signal);
}

function filePage(signal) {
  const [file, errors, state] = [h("input", { type: "file", required: true }), h("div"), h("small", { role: "status" })];
  const bar = h("progress", { max: 1, hidden: true, ariaLabel: "Upload" });
  const send = h("button", { className: "primary" }, "Upload");

  function progress(share) {
    Object.assign(bar, { hidden: false, value: share });
    state.textContent = share < 1 ? `Sending: ${Math.floor(share * 100)}%` : "Reading the file…";
  }

  async function onsubmit(event) {
    event.preventDefault();
    const query = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value.trim()));
    await attempt(send, errors, async () => (location.hash = `#/new?batch=${(await upload(file.files[0], query, progress, signal)).id}`));
    bar.hidden = true;
    state.textContent = "";
  }

  const reading = row(
    field("Keep only these columns", text("columns", "all")),
    field("Encoding", text("encoding", "detected")),
    field("Delimiter", text("delimiter", "detected")),
    field("Header row", text("header_row", "detected")),
    field("Rows of questions under it", text("label_rows", "detected")),
    field("Rows of totals and notes", text("footer_rows", "detected")),
    field("Names, if there is no header", text("names")),
    field("Sheet", text("sheet")),
    field("Decimal mark", select([["", "detected"], [".", "point"], [",", "comma"]], "", { name: "decimal" })),
    field("Order of dates", select([["", "detected"], "dmy", "mdy", "ymd"], "", { name: "date_order" })),
  );
  const form = card(
    "",
    field("File of predictions", file, "CSV, Excel, JSON, Parquet or Arrow, with a row for each person or a column of counts. Choose it, or drop it here."),
    row(field("Model", text("model"), "Its audits are listed together."), field("Version", text("model_version")), field("Stream", text("stream", "default"), "Such as production or validation.")),
    h("details", {}, h("summary", {}, "How to read the file"), reading),
  );
  return [heading("New audit"), note("Step 1 of 2: the file."), h("form", { onsubmit }, form, errors, bar, h("div", { className: "actions" }, send, state))];
}

async function specPage(query) {
  const path = `batches/${encodeURIComponent(query.batch)}`;
  const [batch, suggestion, catalog, specs, earlier] = await Promise.all([
    get(path),
    get(`${path}/suggested-spec`),
    get("catalog"),
    get("specs", { limit: 100 }),
    query.spec && get(`specs/${encodeURIComponent(query.spec)}`),
  ]);
  const known = { columns: batch.columns, values: new Map(Object.entries(suggestion.values)), metrics: catalog.data };
  const [editor, errors] = [h("div"), h("div")];
  const json = h("textarea", { rows: 24, spellcheck: false, className: "code" });
  const name = h("input", { maxLength: 200 });
  const run = h("button", { className: "primary" }, "Run the audit");
  const toggle = button("", () => attempt(toggle, errors, () => (json.isConnected ? showForm(read()) : showJson(read()))));
  let read;

  function showForm(spec, notes = {}) {
    const form = specForm(spec, notes, known);
    [read, toggle.textContent] = [form.read, "Edit as JSON"];
    fill(editor, form.cards);
  }

  function showJson(spec) {
    [read, toggle.textContent, json.value] = [() => JSON.parse(json.value), "Back to the form", JSON.stringify(spec, null, 2)];
    fill(editor, card("", field("Spec", json, "Anything that the API takes. The form keeps what it does not show.")));
  }

  async function submit() {
    const spec = { ...read(), name: name.value.trim() || null };
    const chosen = spec.name ? { spec_id: (await post("specs", spec)).id } : { spec };
    location.hash = `#/audits/${(await post("audits", { ...chosen, batch_ids: [batch.id] })).id}`;
  }

  const saved = specs.data.filter((spec) => spec.name).map((spec) => [spec.id, `${spec.name} v${spec.version}`]);
  const unnamed = earlier && !earlier.name ? [[earlier.id, "The earlier audit's spec"]] : [];
  const onchange = (event) => (location.hash = `#/new?batch=${batch.id}&spec=${event.target.value}`);
  const starts = [["", "A draft from the file"], ...unnamed, ...saved];
  showForm(earlier?.spec ?? suggestion.spec, earlier ? {} : suggestion.notes);
  name.value = earlier?.name ?? "";
  return [
    heading("New audit", toggle),
    note(`Step 2 of 2: what the columns mean. The file has ${counted(batch.rows, "row")} and ${counted(batch.columns.length, "column")}.`, batch.label_rows > 0 && ` It leaves out ${counted(batch.label_rows, "row")} under the header.`, batch.footer_rows > 0 && ` It leaves out ${counted(batch.footer_rows, "row")} of totals or notes.`, !earlier && " This draft goes by their names, so check each part."),
    starts.length > 1 && row(field("Start from", select(starts, query.spec, { onchange }))),
    h(
      "form",
      { onsubmit: (event) => (event.preventDefault(), attempt(run, errors, submit)) },
      editor,
      row(field("Save the spec as", name, "Optional. A named spec can be used again, for other models.")),
      errors,
      run,
    ),
  ];
}
