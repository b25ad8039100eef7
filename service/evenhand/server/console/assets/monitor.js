// One monitor: why it is in its state, and its series.
import { changed, go } from "./address.js";
import { get, patch, post } from "./api.js";
import { action, coded, empty, field, folded, h, heading, link, listing, note, problem, row, typed } from "./dom.js";
import { figureViewer, identity } from "./figures.js";
import { since, state, timetable } from "./monitors.js";
import { badge, counted, duration, moment, withInterval } from "./words.js";

const RUNS_ON_A_PAGE = 200;
const STATES = { alerting: "Alerting", error: "In error", no_data: "Without data" };

function covered(monitor) {
  const delay = monitor.delay && duration(monitor.delay);
  const ending = delay ? `, ending ${delay} before it` : "";
  return [`Each run looks at ${duration(monitor.window)} of `, h("bdi", {}, monitor.model), " (stream ", h("bdi", {}, monitor.stream), `)${ending}.`];
}

// Of those that failed, the one whose interval is furthest beyond its limit raised the alert.
function worst(point) {
  const beyond = ({ value, interval, min, max }) => Math.max((interval?.[0] ?? value) - (max ?? Infinity), (min ?? -Infinity) - (interval?.[1] ?? value));
  return point?.figures.filter((figure) => figure.verdict === "fail").sort((one, other) => beyond(other) - beyond(one))[0];
}

async function causeOfAlert(monitor, path) {
  if (monitor.state !== "alerting" || !monitor.state_since) return null;
  const to = new Date(Date.parse(monitor.state_since) + 1).toISOString();
  return worst((await get(path, { to, limit: 1 })).data[0]);
}

export async function monitorPage({ id, query: { to }, caller, reload }) {
  const [path, span] = [`monitors/${id}/series`, { to, limit: RUNS_ON_A_PAGE }];
  const [monitor, series] = await Promise.all([get(`monitors/${id}`), get(path, span)]);
  const points = series.data.toReversed();
  const figures = [...new Map(points.flatMap((point) => point.figures).map((figure) => [identity(figure), figure])).values()];
  const cause = (await causeOfAlert(monitor, path)) ?? worst(points[0]);
  const first = figures.find((figure) => cause && identity(figure) === identity(cause)) ?? figures.find((figure) => figure.verdict) ?? figures[0];

  function tableFor(figure) {
    return listing(["Run", "Figure and interval", "Its check", "The monitor after it", "People"], points.map((point) => {
      const own = point.figures.find((other) => identity(other) === identity(figure));
      const check = point.status === "succeeded" ? (own?.verdict ? badge(own.verdict) : "–") : badge(point.status);
      const run = link(`#/audits/${point.audit_id}`, moment(point.at, monitor.time_zone));
      return [run, withInterval(own?.value, own?.interval), check, point.state ? badge(point.state) : "–", point.people?.toLocaleString("en") ?? "–"];
    }));
  }

  const viewer = first && (await figureViewer({ path, query: span, figures, first, tableFor }));
  const run = action(async () => go(`#/audits/${(await post(`monitors/${id}/run`)).id}`));
  const pause = action(async () => Object.assign(monitor, await patch(`monitors/${id}`, { paused: !monitor.paused })));
  const [mayWrite, backfill] = [caller.scope !== "read", backfillForm(monitor, reload)];
  return () => [
    heading(monitor.name ?? monitor.model, state(monitor), mayWrite && [run.button("Run now"), pause.button(monitor.paused ? "Resume" : "Pause")]),
    note(timetable(monitor), ". ", covered(monitor)),
    STATES[monitor.state] && monitor.state_since && h("p", { className: "problem" }, `${STATES[monitor.state]} since the run of `, since(monitor), "."),
    monitor.warnings.map((warning) => h("p", { className: "problem unsure" }, coded(warning))),
    problem(run.error ?? pause.error),
    viewer ? viewer() : empty(note("Nothing has been measured yet. ", monitor.last_audit_id && link(`#/audits/${monitor.last_audit_id}`, "See the latest run."))),
    h("div", { className: "actions pages" }, to && link(changed({ to: null }), "Latest runs", "button"), series.has_more && link(changed({ to: series.data[0].at }), "Earlier runs", "button")),
    mayWrite && backfill(),
  ];
}

// The offset is looked up twice, since it may change between midnight in UTC and midnight there.
function midnight(day, timeZone, daysLater = 0) {
  const clock = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  const offset = (at) => Date.parse(`${clock.format(at).replace(" ", "T")}Z`) - at;
  const inUtc = Date.parse(day) + daysLater * 86_400_000;
  return new Date(inUtc - offset(inUtc - offset(inUtc)));
}

function backfillForm({ id, time_zone: zone }, reload) {
  const days = {};
  let queued;
  const fill = action(async () => {
    queued = (await post(`monitors/${id}/backfill`, { from: midnight(days.first, zone), to: midnight(days.last, zone, 1) })).data;
    await get(`audits/${queued.at(-1).id}`, { curves: false, strata: false }, { headers: { Prefer: "wait=5" } });
    await reload();
  });
  const day = (label, name) => field(label, typed(days, name, { type: "date", required: true }));
  const state = () => h("small", { role: "status" }, queued && `${counted(queued.length, "run")} queued.`);
  return () =>
    folded("Fill in past runs", false, fill.form(note("They are drawn in the series, and never alert."), row(day("First day", "first"), day("Last day", "last")), problem(fill.error), h("div", { className: "actions" }, fill.submit("Backfill"), state())));
}
