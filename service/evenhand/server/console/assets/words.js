// How states, times and figures are shown.
import { h } from "./dom.js";

const BADGES = {
  pass: ["✓ Pass", "good"],
  fail: ["✕ Fail", "bad"],
  inconclusive: ["? Inconclusive", "unsure"],
  succeeded: ["No policy", ""],
  queued: ["Queued", ""],
  running: ["Running", ""],
  cancelled: ["Cancelled", ""],
  failed: ["! Did not run", "bad"],
  ok: ["✓ No alert", "good"],
  alerting: ["! Alerting", "bad"],
  no_data: ["? No data", "unsure"],
  error: ["! Error", "bad"],
  paused: ["Paused", ""],
  new: ["Not run yet", ""],
  backfilled: ["Only past runs", ""],
  approved: ["Approved", "good"],
  risk_accepted: ["Risk accepted", "unsure"],
  rejected: ["Rejected", "bad"],
};

export const FAIR_RATE = "The share of thresholds, from 0 to 1, at which the measure is within the tolerance.";
const MOMENT = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export function badge(state) {
  const [text, tone] = BADGES[state] ?? [state, ""];
  return h("span", { className: `badge ${tone}` }, text);
}

export const outcome = (audit) => badge(audit.verdict ?? audit.status);
export const small = (text) => text && h("small", {}, h("bdi", {}, text));
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const specName = (audit) => (audit.spec_name ? `${audit.spec_name} v${audit.spec_version}` : "Unnamed");

export const reviewed = (review) => review && [badge(review.decision), " ", small(review.reviewer), review.expired && small("(expired)")];

export function moment(time, timeZone) {
  if (!time) return "–";
  const text = new Date(time).toLocaleString("en-GB", { ...MOMENT, timeZone });
  return h("time", { dateTime: time, title: time }, text);
}

// In days of one zone, so that a window from midnight reads the same for every reader. Its end is exclusive.
export function period({ from, to }, timeZone = "UTC") {
  const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone });
  const start = new Date(from);
  return h("span", { title: `${from} to ${to}` }, days.formatRange(start, Math.max(start, new Date(to) - 1)));
}

// An ISO 8601 duration, in words where it has only whole parts.
export function duration(text) {
  const parts = /^P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/.exec(text);
  const units = ["year", "month", "week", "day", "hour", "minute", "second"];
  return parts ? units.flatMap((unit, at) => (Number(parts[at + 1]) ? [counted(Number(parts[at + 1]), unit)] : [])).join(" ") : text;
}

// The common cron schedules in words, and any other as it is written.
export function schedule(cron) {
  const [, minute, hour, day, weekday] = /^(\d+) (\d+|\*) (\d+|\*) \* ([0-7]|\*)$/.exec(cron) ?? [];
  const [anyDay, anyWeekday] = [day === "*", weekday === "*"];
  if (hour === "*" && anyDay && anyWeekday) return `Every hour at :${minute.padStart(2, "0")}`;
  if (hour === "*" || !(anyDay || anyWeekday)) return h("code", {}, cron);
  const when = !anyDay ? `Day ${day} of each month` : `Every ${anyWeekday ? "day" : WEEKDAYS[weekday]}`;
  return `${when} at ${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
}

export const percent = (share) => `${(share * 100).toFixed(1)}%`;

// With more digits where rounding would make it look like 0.
function decimal(number) {
  const size = Math.abs(number);
  return (number <= -1e-9 ? "−" : "") + (size >= 1e-9 && size < 0.0005 ? size.toFixed(-Math.floor(Math.log10(size))) : size.toFixed(3));
}

export function withInterval(value, interval, written = decimal) {
  const end = (number) => (number === null ? "no bound" : written(number));
  return value === null || value === undefined ? "–" : [written(value), " ", small(interval?.map(end).join(" to "))];
}
