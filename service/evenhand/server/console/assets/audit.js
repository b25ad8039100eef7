// One audit: its progress while it runs, and then its report and what can be done with it.
import { href } from "./address.js";
import { download, get, post } from "./api.js";
import { action, button, card, field, filled, folded, h, heading, link, note, picked, problem, redraw, row, save, typed } from "./dom.js";

const UNFINISHED = ["queued", "running"];
const RETRY_MILLISECONDS = 2000;
const BRIEF = { curves: false, strata: false };
const DECISIONS = [["", "Choose…"], ["approved", "Approved"], ["risk_accepted", "Risk accepted"], ["rejected", "Rejected"]];
// Without it, Excel does not read a file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

export async function auditPage({ id, query, caller, signal }) {
  let audit = await get(`audits/${id}`, BRIEF, { signal });
  let [report, trouble, failure] = [];
  const cancel = action(() => post(`audits/${id}/cancel`));

  // The audit goes on through a restart or a dropped connection, and so does watching it.
  async function follow() {
    while (UNFINISHED.includes(audit.status)) {
      try {
        [audit, trouble] = [await get(`audits/${id}`, BRIEF, { signal, headers: { Prefer: "wait=1" } }), null];
      } catch (error) {
        if (signal.aborted || (error.status < 500 && error.status !== 429)) throw error;
        trouble = error;
        await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
      }
      redraw();
    }
    if (audit.status === "succeeded") report = await reportView(audit, caller, query, signal);
  }

  function waiting() {
    const running = audit.status === "running";
    const state = running ? `Running: ${Math.floor(audit.progress * 100)}%` : audit.status === "queued" ? "Waiting for a worker…" : "Drawing the report…";
    const stop = caller.scope !== "read" && UNFINISHED.includes(audit.status) && cancel.button("Cancel");
    const bar = h("progress", { max: 1, value: audit.progress, "aria-label": "Progress" });
    return card("", h("p", { role: "status" }, state), bar, trouble && note(trouble.message, " Trying again…"), problem(cancel.error), stop);
  }

  function ended() {
    const title = audit.error ? "The audit could not be run" : "The audit was cancelled";
    return card(title, problem(audit.error && { message: audit.error.detail }), h("div", { className: "actions" }, again(audit, caller)));
  }

  follow().catch((error) => signal.aborted || (failure = error)).then(redraw);
  const title = () => heading(audit.model ? `Audit of ${audit.model}` : "Audit");
  return () => (report ? report() : [title(), failure ? problem(failure) : ["failed", "cancelled"].includes(audit.status) ? ended() : waiting()]);
}

function again({ spec_id: spec, batch_ids: batches, window, model, metadata }, caller) {
  const change = batches.length === 1 && !window && link(href("new", { batch: batches[0], spec, file: metadata.file }), "Change the spec", "button");
  return caller.scope !== "read" && [change, link(href("new", { spec, model }), "Run on a new file", "button")];
}

async function reportView(audit, caller, query, signal) {
  const path = `audits/${audit.id}`;
  const { spec } = await get(`specs/${audit.spec_id}`);
  let html, address, frame;

  async function fetchReport() {
    html = await download(`${path}/report`, "text/html", {}, signal);
    const own = (address = URL.createObjectURL(html));
    signal.addEventListener("abort", () => URL.revokeObjectURL(own));
  }

  function onLoad({ target }) {
    const fit = new ResizeObserver(([seen]) => requestAnimationFrame(() => (target.height = seen.target.offsetHeight + 1)));
    fit.observe((frame = target).contentDocument.documentElement);
    signal.addEventListener("abort", () => fit.disconnect());
  }

  await fetchReport();
  const saving = action(async (from, type, name, opening = "") => save(new Blob([opening, await download(from, type)], { type }), name));
  const review = caller.scope === "admin" && reviewForm(path, query.review, fetchReport);
  return () => [
    heading("Report", again(audit, caller)),
    h(
      "div",
      { className: "actions pages" },
      button("Print", () => frame.contentWindow.print()),
      button("Save report", () => save(html, `${audit.id}.html`)),
      saving.button("CSV", path, "text/csv", `${audit.id}.csv`, BYTE_ORDER_MARK),
      saving.button("JSON", path, "application/json", `${audit.id}.json`),
      spec.preset === "nyc_ll144" && saving.button("New York's summary", `${path}/summary`, "text/html", `${audit.id}-summary.html`),
      saving.button("Signed bundle", `${path}/evidence`, "application/zip", `${audit.id}.zip`),
      saving.button("Public key", "signing-key", "application/x-pem-file", "evenhand.pub.pem"),
    ),
    problem(saving.error),
    review && review(),
    // With no allow-scripts, nothing in the frame can run.
    h("iframe", { key: address, title: "Report", sandbox: "allow-same-origin allow-modals", src: address, onLoad }),
  ];
}

function reviewForm(path, open, afterwards) {
  let [values, added] = [{}, false];
  const add = action(async () => {
    await post(`${path}/reviews`, { ...filled(values), expires_at: values.expires_at ? new Date(`${values.expires_at}T23:59:59`) : null });
    [values, added] = [{}, true];
    await afterwards();
  });
  const asked = (label, name, control, about) => field(label, control, { fault: add.faultAt(name), ...about });
  const required = true;
  return () =>
    folded(
      "Add a review",
      open,
      add.form(
        note("A review is kept for good, and never changes the verdict."),
        row(
          asked("Your decision", "decision", picked(values, "decision", DECISIONS, { required })),
          asked("Reviewer", "reviewer", typed(values, "reviewer", { required, maxLength: 200 })),
          asked("Holds until", "expires_at", typed(values, "expires_at", { type: "date" }), { hint: "Optional." }),
          asked("Reason", "note", typed(values, "note", { required, rows: 2 }, "textarea"), { wide: true }),
        ),
        !add.error?.errors && problem(add.error),
        h("div", { className: "actions" }, add.submit("Add the review"), h("small", { role: "status" }, added && "The review is added.")),
      ),
    );
}
