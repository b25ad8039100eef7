// Choosing a file, and sending it.
import { upload } from "./api.js";
import { action, field, filled, h, picked, problem, redraw, row, typed } from "./dom.js";

const DETECTED = { encoding: "Encoding", delimiter: "Delimiter", header_row: "Header row", label_rows: "Rows of questions under it", footer_rows: "Rows of totals and notes" };

// `options` are the upload's query. `sent` gets the batch and the file's name.
export function uploadForm(options, signal, sent) {
  let file, sheets, share;
  const send = action(async () => {
    try {
      await sent(await upload(file, filled(options), (part) => ((share = part), redraw()), signal), file.name);
    } catch (error) {
      sheets = error.sheets ?? sheets;
      throw error;
    }
  });

  function onChange({ target }) {
    [file, sheets, send.error, options.sheet] = [target.files[0], null, null, ""];
  }

  const text = (label, name, placeholder, hint) => field(label, typed(options, name, { placeholder, maxLength: 2000 }), { hint, fault: send.faultAt(name) });
  const reading = () =>
    row(
      text("Keep only these columns", "columns", "all"),
      Object.entries(DETECTED).map(([name, label]) => text(label, name, "detected")),
      text("Names, if there is no header", "names"),
      !sheets && text("Sheet", "sheet", "detected"),
      field("Decimal mark", picked(options, "decimal", [["", "detected"], [".", "point"], [",", "comma"]])),
      field("Order of dates", picked(options, "date_order", [["", "detected"], "dmy", "mdy", "ymd"])),
    );

  return () => {
    const asksForSheet = send.error?.sheets && "The workbook has several tables. Choose one.";
    const aboutFile = send.error && !send.error.errors && !asksForSheet && send.error.status !== undefined;
    const hint = "CSV, Excel, JSON, Parquet or Arrow, with a row for each person or a column of counts. Choose it, or drop it here.";
    return send.form(
      field("File of predictions", h("input", { type: "file", required: true, onChange }), { hint, fault: aboutFile && send.error.message.replaceAll("`", "") }),
      sheets && row(field("Sheet", picked(options, "sheet", [["", "Choose…"], ...sheets], { required: true }), { fault: asksForSheet })),
      row(text("Model", "model", "", "Its audits are listed together."), text("Version", "model_version"), text("Stream", "stream", "default", "Such as production or validation.")),
      h("details", { open: Boolean(send.error?.errors) }, h("summary", {}, "How to read the file"), reading()),
      send.error?.status === undefined && problem(send.error),
      send.busy && h("progress", { max: 1, value: share, "aria-label": "Upload" }),
      h("div", { className: "actions" }, send.submit("Upload"), h("small", { role: "status" }, send.busy && (share < 1 ? `Sending: ${Math.floor(share * 100)}%` : "Reading the file…"))),
    );
  };
}
