// One audit: its progress while it runs, and then its report.
import { download, get, post } from "./api.js";
import { attempt, button, card, fill, h, heading, link, note, problem, save } from "./dom.js";

const UNFINISHED = ["queued", "running"];
const RETRY_MILLISECONDS = 2000;
// Without it, Excel does not read a file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

export async function auditPage({ id, caller, signal }) {
  const [audit, page] = [await get(`audits/${id}`, {}, { signal }), h("div")];
  follow(audit, page, caller, signal).catch((error) => fill(page, problem(error)));
  return page;
}

async function follow(audit, page, caller, signal) {
  const [bar, state, errors] = [h("progress", { max: 1, ariaLabel: "Progress" }), h("p", { role: "status" }), h("div")];
  const cancel = button("Cancel", () => attempt(cancel, errors, () => post(`audits/${audit.id}/cancel`)));
  const title = heading(audit.model ? `Audit of ${audit.model}` : "Audit");
  cancel.hidden = caller.scope === "read";
  fill(page, title, card("", state, bar, errors, cancel));
  while (UNFINISHED.includes(audit.status)) {
    state.textContent = audit.status === "queued" ? "Waiting for a worker…" : `Running: ${Math.floor(audit.progress * 100)}%`;
    bar.value = audit.progress;
    audit = await later(audit, errors, signal);
  }
  if (audit.status !== "succeeded") {
    const why = audit.error && problem({ message: audit.error.detail });
    return fill(page, title, card(why ? "The audit could not be run" : "The audit was cancelled", why, changeSpec(audit, caller)));
  }
  cancel.hidden = true;
  state.textContent = "Drawing the report…";
  bar.removeAttribute("value");
  fill(page, report(audit, await download(`audits/${audit.id}/report`, "text/html", {}, signal), caller, signal));
}

// The audit goes on through a restart or a dropped connection, and so does watching it.
async function later(audit, errors, signal) {
  try {
    const fresh = await get(`audits/${audit.id}`, {}, { signal, headers: { Prefer: "wait=1" } });
    errors.querySelector(".note")?.remove();
    return fresh;
  } catch (error) {
    if (signal.aborted || (error.status < 500 && error.status !== 429)) throw error;
    fill(errors, note(error.message, " Trying again…"));
    await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    return audit;
  }
}

function report(audit, html, caller, signal) {
  // With no allow-scripts, nothing in the frame can run.
  const frame = h("iframe", { title: "Report", sandbox: "allow-same-origin allow-modals", src: URL.createObjectURL(html) });
  const fit = new ResizeObserver(([{ target }]) => requestAnimationFrame(() => (frame.height = target.offsetHeight + 1)));
  frame.onload = () => fit.observe(frame.contentDocument.documentElement);
  signal.addEventListener("abort", () => (fit.disconnect(), URL.revokeObjectURL(frame.src)));
  const errors = h("div");
  const exporter = (label, type, ending, opening = "") => {
    const file = async () => new Blob([opening, await download(`audits/${audit.id}`, type)], { type });
    const control = button(label, () => attempt(control, errors, async () => save(await file(), `${audit.id}.${ending}`)));
    return control;
  };
  const actions = [
    changeSpec(audit, caller),
    button("Print", () => frame.contentWindow.print()),
    button("Save report", () => save(html, `${audit.id}.html`)),
    exporter("CSV", "text/csv", "csv", BYTE_ORDER_MARK),
    exporter("JSON", "application/json", "json"),
  ];
  return [heading("Report", actions), errors, frame];
}

function changeSpec(audit, caller) {
  const may = caller.scope !== "read" && audit.batch_ids.length === 1 && !audit.window;
  return may && link(`#/new?batch=${audit.batch_ids[0]}&spec=${audit.spec_id}`, "Change the spec", "button");
}
