// Chooses the page from the address, and asks for a key where the service wants one.
// A page loads what it needs, and returns its view.
import { path, query } from "./address.js";
import { get, key } from "./api.js";
import { auditPage } from "./audit.js";
import { auditsPage } from "./audits.js";
import { comparePage } from "./compare.js";
import { action, button, card, field, h, heading, note, problem, show, typed } from "./dom.js";
import { modelsPage } from "./models.js";
import { monitorPage } from "./monitor.js";
import { monitorsPage, newMonitorPage } from "./monitors.js";
import { newAuditPage } from "./new-audit.js";

const PAGES = { models: modelsPage, audits: auditsPage, monitors: monitorsPage, "monitors/new": newMonitorPage, compare: comparePage, new: newAuditPage };
const PAGES_OF_ONE = { audits: auditPage, monitors: monitorPage };
const main = document.querySelector("main");
let [leaving, caller, shownPath] = [new AbortController(), null, null];

function pageAt(name, id) {
  if (Object.hasOwn(PAGES, path())) return PAGES[path()];
  if (Object.hasOwn(PAGES_OF_ONE, name) && /^\w+$/.test(id ?? "")) return PAGES_OF_ONE[name];
  throw new Error("There is no such page.");
}

async function load() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, id] = path().split("/");
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${name === "compare" ? "audits" : name}` ? "page" : null;
  }
  // The old page stays until the new one is ready. Where it is the same one, a filter so keeps the focus.
  main.ariaBusy = "true";
  let view;
  try {
    caller ??= await get("me");
    view = await pageAt(name, id)({ id, query: query(), caller, signal, reload: load });
  } catch (error) {
    view = error.status === 401 ? keyPage(key.get() && error) : () => [heading("This page cannot be shown"), problem(error), button("Try again", load)];
  }
  if (signal.aborted) return;
  const here = path();
  show(main, () => h("div", { key: here }, view()));
  main.ariaBusy = "false";
  if (shownPath !== here || document.activeElement === document.body) {
    (main.querySelector("[type=password]") ?? main).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownPath = here;
}

function forgetKey() {
  key.forget();
  caller = null;
}

function keyPage(refused) {
  forgetKey();
  const values = {};
  const enter = action(async () => (key.set(values.secret.trim()), load()));
  const secret = () => typed(values, "secret", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const advice = () => note("It stays in this tab, and is gone when you close it. Whoever runs the service makes one with ", h("code", {}, "evenhand keys create"), ".");
  return () => h("div", { className: "narrow" }, heading("This service needs a key"), card("", enter.form(field("Key", secret()), problem(refused), enter.submit("Continue")), advice()));
}

function callerView() {
  // The drafts of specs go too, since they quote values from files.
  const forget = () => (sessionStorage.clear(), forgetKey(), load());
  const who = caller?.key_id && [h("span", {}, `${caller.projects.join(", ")} · ${caller.scope}`), button("Forget key", forget, "quiet")];
  return [who, h("a", { href: "docs" }, "API")];
}

main.replaceChildren();
show(document.querySelector("#caller"), callerView);
addEventListener("hashchange", load);
load();
