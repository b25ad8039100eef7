// The list of monitors, and making one.
import { go } from "./address.js";
import { getAll, post } from "./api.js";
import { action, card, empty, field, filled, h, heading, link, listing, note, picked, problem, row, typed } from "./dom.js";
import { allModels } from "./models.js";
import { badge, moment, schedule, small } from "./words.js";

const WORST_FIRST = ["alerting", "error", "no_data", "ok"];
const SCHEDULES = [["0 6 * * *", "Every day at 06:00"], ["0 6 * * 1", "Every Monday at 06:00"], ["0 6 1 * *", "The first of each month at 06:00"], ["", "Another…"]];
// Where the service's refusal names no field.
const FIELD_OF = { invalid_schedule: "schedule", invalid_duration: "window", window_outlasts_retention: "window", moving_cut: "spec_id" };

// A monitor is "ok" before any run has told, which must not look like a pass.
export function state(monitor) {
  const untold = monitor.state === "ok" && !monitor.state_since && (monitor.last_audit_id ? "backfilled" : "new");
  return [badge(untold || monitor.state), " ", monitor.paused && badge("paused")];
}

export const timetable = (monitor) => [schedule(monitor.schedule), " ", small(monitor.time_zone)];
export const since = (monitor) => monitor.state_audit_id && link(`#/audits/${monitor.state_audit_id}`, moment(monitor.state_since, monitor.time_zone));

export async function monitorsPage({ caller }) {
  const monitors = (await getAll("monitors")).sort((one, other) => WORST_FIRST.indexOf(one.state) - WORST_FIRST.indexOf(other.state));
  const cells = (monitor) => [
    link(`#/monitors/${monitor.id}`, monitor.name ?? monitor.model),
    state(monitor),
    since(monitor) ?? "–",
    [h("bdi", {}, monitor.model), " ", small(monitor.stream)],
    timetable(monitor),
    moment(monitor.next_tick, monitor.time_zone),
  ];
  return () => [
    heading("Monitors", caller.scope !== "read" && link("#/monitors/new", "New monitor", "button primary")),
    monitors.length
      ? listing(["Monitor", "State", "Since", "Model", "Schedule", "Next run"], monitors.map(cells))
      : empty(h("h2", {}, "There is no monitor yet"), note("A monitor runs a saved spec on a schedule, over a model's recent predictions.")),
  ];
}

export async function newMonitorPage() {
  const [specs, models] = await Promise.all([getAll("specs", { named: true }), allModels()]);
  const values = { usual: SCHEDULES[0][0], window: "7", delay: "0", time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const make = action(async () => {
    const { usual, ...given } = values;
    const body = { ...filled(given), schedule: usual || values.schedule, window: `P${values.window}D`, delay: `P${values.delay || 0}D` };
    go(`#/monitors/${(await post("monitors", body)).id}`);
  });
  const faultAt = (name) => make.faultAt(name) ?? (FIELD_OF[make.error?.code] === name ? make.error.message : null);
  const asked = (label, name, control, hint) => field(label, control, { fault: faultAt(name), hint });
  const required = true;
  return () => [
    heading("New monitor"),
    make.form(
      card(
        "",
        row(
          asked("Spec", "spec_id", picked(values, "spec_id", [["", "Choose…"], ...specs.map((spec) => [spec.id, `${spec.name} v${spec.version}`])], { required }), "Save one when you audit a file."),
          asked("Model", "model", typed(values, "model", { required, list: "models" })),
          asked("Stream", "stream", typed(values, "stream", { placeholder: "default" })),
          asked("Name", "name", typed(values, "name"), "Optional."),
          field("When it runs", picked(values, "usual", SCHEDULES)),
          !values.usual && asked("Schedule", "schedule", typed(values, "schedule", { required }), "Cron, such as 30 * * * *."),
          asked("Time zone", "time_zone", picked(values, "time_zone", [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])])),
          asked("Days in each run", "window", typed(values, "window", { type: "number", min: 1, required })),
          asked("Days to wait for outcomes", "delay", typed(values, "delay", { type: "number", min: 0 })),
        ),
        h("datalist", { id: "models" }, models.map(({ model }) => h("option", { value: model }))),
      ),
      !make.error?.errors && !FIELD_OF[make.error?.code] && problem(make.error),
      make.submit("Make the monitor"),
    ),
  ];
}
