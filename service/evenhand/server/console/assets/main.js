// Chooses the page from the address, and asks for a key where the service wants one.
import { get, key } from "./api.js";
import { auditPage } from "./audit.js";
import { auditsPage, modelsPage } from "./audits.js";
import { comparePage } from "./compare.js";
import { button, card, field, fill, h, heading, note, problem } from "./dom.js";
import { monitorPage, monitorsPage } from "./monitors.js";
import { newAuditPage } from "./upload.js";

const PAGES = { models: modelsPage, audits: auditsPage, monitors: monitorsPage, compare: comparePage, new: newAuditPage };
const PAGES_OF_ONE = { audits: auditPage, monitors: monitorPage };
const main = document.querySelector("main");
let leaving = new AbortController();
let caller = null;

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, id] = (path || "models").split("/");
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${name === "compare" ? "audits" : name}` ? "page" : null;
  }
  fill(main, h("p", { className: "note loading" }, "Loading…"));
  try {
    caller ??= await get("me");
    showCaller();
    const pages = id ? PAGES_OF_ONE : PAGES;
    if (!Object.hasOwn(pages, name) || !/^\w*$/.test(id ?? "")) throw new Error("There is no such page.");
    const content = await pages[name]({ id, query: Object.fromEntries(new URLSearchParams(search)), caller, signal });
    if (!signal.aborted) fill(main, content);
  } catch (error) {
    if (signal.aborted) return;
    fill(main, error.status === 401 ? keyPage(key.get() && error) : [problem(error), button("Try again", show)]);
    main.querySelector("input")?.focus();
  }
}

function showCaller() {
  const forget = () => (forgetKey(), show());
  const who = caller?.key_id && [h("span", {}, `${caller.projects.join(", ")} · ${caller.scope}`), button("Forget key", forget, "quiet")];
  fill(document.querySelector("#caller"), who, h("a", { href: "docs" }, "API"));
}

function forgetKey() {
  key.forget();
  caller = null;
  showCaller();
}

function keyPage(refused) {
  forgetKey();
  const secret = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(secret.value.trim());
    show();
  };
  const form = h("form", { onsubmit }, field("Key", secret), refused && problem(refused), h("button", { className: "primary" }, "Continue"));
  const advice = note("It stays in this tab, and is gone when you close it. Whoever runs the service makes one with ", h("code", {}, "evenhand keys create"), ".");
  return h("div", { className: "narrow" }, heading("This service needs a key"), card("", form, advice));
}

addEventListener("hashchange", show);
show();
