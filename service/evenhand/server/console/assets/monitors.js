// The list of monitors, and one monitor's series.
import { get, post } from "./api.js";
import { attempt, button, coded, empty, h, heading, link, note, table } from "./dom.js";
import { figureViewer, identity } from "./figures.js";
import { pagedTable } from "./paging.js";
import { badge, duration, moment, schedule, small, withInterval } from "./words.js";

const state = (monitor) => [badge(monitor.state), " ", monitor.paused && badge("paused")];
const timetable = (monitor) => [schedule(monitor.schedule), " ", small(monitor.time_zone)];

function covered(monitor) {
  const delay = monitor.delay && duration(monitor.delay);
  const ending = delay ? `, ending ${delay} before it` : "";
  return `Each run looks at ${duration(monitor.window)} of ${monitor.model} (stream ${monitor.stream})${ending}.`;
}

export async function monitorsPage() {
  const listing = await pagedTable({
    path: "monitors",
    heads: ["Monitor", "State", "Model", "Schedule", "Next run"],
    rows: (monitor) => [[
      link(`#/monitors/${monitor.id}`, monitor.name ?? monitor.model),
      state(monitor),
      [monitor.model, " ", small(monitor.stream)],
      timetable(monitor),
      moment(monitor.next_tick),
    ]],
    ifEmpty: empty(
      h("h2", {}, "There is no monitor yet"),
      note("A monitor runs a spec on a schedule over a model's recent batches. Make one with ", h("code", {}, "POST /v1/monitors"), "."),
    ),
  });
  return [heading("Monitors"), listing];
}

export async function monitorPage({ id, caller, signal }) {
  const path = `monitors/${id}/series`;
  const [monitor, series] = await Promise.all([get(`monitors/${id}`), get(path)]);
  const points = series.data.toReversed();
  const errors = h("div");
  const run = button("Run now", () => attempt(run, errors, async () => (location.hash = `#/audits/${(await post(`monitors/${id}/run`)).id}`)));
  const every = points.flatMap((point) => point.figures);
  const figures = [...new Map(every.map((figure) => [identity(figure), figure])).values()];

  function tableFor(figure) {
    return table(["Run", "Figure and interval", "Its check", "People"], points.map((point) => {
      const own = point.figures.find((other) => identity(other) === identity(figure));
      const check = point.status === "succeeded" ? (own?.verdict ? badge(own.verdict) : "–") : badge(point.status);
      return [link(`#/audits/${point.audit_id}`, moment(point.at, "UTC")), withInterval(own?.value, own?.interval), check, point.people?.toLocaleString("en") ?? "–"];
    }));
  }

  const first = figures.find((figure) => figure.verdict) ?? figures[0];
  const latest = monitor.last_audit_id && link(`#/audits/${monitor.last_audit_id}`, "See the latest run.");
  return [
    heading(monitor.name ?? monitor.model, state(monitor), caller.scope !== "read" && run),
    note(timetable(monitor), ". ", covered(monitor)),
    monitor.warnings.map((warning) => h("p", { className: "problem unsure" }, coded(warning))),
    errors,
    first ? await figureViewer({ path, figures, first, tableFor, signal }) : empty(note("Nothing has been measured yet. ", latest)),
    series.has_more && note(`These are the latest ${points.length} runs.`),
  ];
}
