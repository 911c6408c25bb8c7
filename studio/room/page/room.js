// The Room page: this room's screen and devices, their signals, and the checks.

import "../common/shell.js";
import { button, byId, el, emptyState, fill } from "../common/dom.js";
import { place, rememberPlace } from "../common/drafts.js";
import { fieldsOf, keepDrawn, refresh, reveal } from "../common/forms/form.js";
import { Setting, titlesAlong } from "../common/forms/setting.js";
import { statusLine } from "../common/forms/status.js";
import { Settings } from "../common/forms/store.js";
import { checklistPage, checkPage } from "./checks.js";
import { devicesPage, hintsFor, lookUpOutputs, screenPage, SIGNALS } from "./devices.js";
import { signalsPage, stopWatching } from "./signals.js";

const STEPS = { screen: "Screen", devices: "Devices", signals: "Live signals", check: "Check", checklist: "First day" };

const store = new Settings("rig.toml");
const page = byId("part");
let part = place("part") || "screen";
let signals, check;

const root = () => new Setting(store, hintsFor);
const tables = () => Object.keys(store.schema.properties).filter((key) => !["screen", ...SIGNALS].includes(key));
const partOf = ([table = "devices"]) => (SIGNALS.includes(table) ? "devices" : table);

function go(name) {
  if (part === "signals") stopWatching();
  part = name;
  rememberPlace({ part });
  redraw();
  page.scrollTop = 0;
  markParts();
}

function content() {
  if (part === "devices") return devicesPage(root());
  // These two have work going on, which a change to the settings must not hide.
  if (part === "signals") return (signals ??= signalsPage(store));
  if (part === "check") return (check ??= checkPage(store));
  if (part === "checklist") return checklistPage();
  if (!tables().includes(part)) return screenPage(root());
  const setting = root().child(part);
  if (!setting.schema.properties) return el("div", { class: "card" }, fieldsOf(root(), [part]));
  const heading = el("div", {}, el("h1", {}, setting.declared.title), el("p", { class: "soft" }, setting.declared.description));
  return [heading, el("div", { class: "card" }, fieldsOf(setting))];
}

function drawParts() {
  const item = (name, ...words) => button(words, () => go(name), { class: "item", "data-part": name });
  const steps = Object.entries(STEPS).map(([name, words], at) => item(name, el("span", { class: "number" }, String(at + 1)), words));
  const further = tables().map((key) => item(key, root().child(key).declared.title));
  fill(byId("parts"), el("h2", {}, "Set up"), steps, el("h2", {}, "Settings"), further);
  markParts();
}

function markParts() {
  for (const item of byId("parts").querySelectorAll(".item")) {
    item.ariaCurrent = item.dataset.part === part ? "true" : null;
    item.classList.toggle("holds-mistake", store.problems.some((problem) => partOf(problem.place) === item.dataset.part));
  }
}

function goTo(steps) {
  go(partOf(steps));
  reveal(page, steps);
}

const redraw = keepDrawn(page, store, () => el("div", { class: "sheet stack" }, content()));
store.addEventListener("status", () => {
  markParts();
  if (!store.values) fill(page, emptyState("rig.toml cannot be read", "Mend it in a text editor as the line below says. This page then shows it."));
});
document.body.append(statusLine(store, { goTo, wordsFor: (steps) => titlesAlong(root(), steps).join(" › ") }));
await store.start();
drawParts();
await lookUpOutputs();
refresh(page);
