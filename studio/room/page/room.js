// The Room page: this room's screen and devices, their signals, and the checks.

import "../common/shell.js";
import { get, post } from "../common/api.js";
import { guarded } from "../common/dialogs.js";
import { button, byId, el, emptyState, fill } from "../common/dom.js";
import { fieldsOf } from "../common/forms/form.js";
import { partButton, showParts, tablePart } from "../common/forms/parts.js";
import { Setting, titlesAlong } from "../common/forms/setting.js";
import { Settings } from "../common/forms/store.js";
import { checklistPage, checkPage } from "./checks.js";
import { devicesPage, hintsFor, lookUpOutputs, screenPage, SIGNALS } from "./devices.js";
import { signalsPage, stopWatching } from "./signals.js";

const STEPS = {
  screen: "Screen",
  devices: "Devices",
  signals: "Live signals",
  check: "Check",
  checklist: "First day",
};

const store = new Settings("rig.toml");
let signals, check;

const root = () => new Setting(store, hintsFor);
const tables = () =>
  Object.keys(store.schema.properties).filter((key) => !["screen", ...SIGNALS].includes(key));
const partOf = ([table = "devices"]) => (SIGNALS.includes(table) ? "devices" : table);

function existing(part) {
  return Object.hasOwn(STEPS, part) || tables().includes(part) ? part : "screen";
}

function content(part) {
  if (part === "screen") return screenPage(root());
  if (part === "devices") return devicesPage(root());
  // These two have work going on, which a change to the settings must not hide.
  if (part === "signals") return (signals ??= signalsPage(store));
  if (part === "check") return (check ??= checkPage(store));
  if (part === "checklist") return checklistPage();
  const setting = root().child(part);
  if (setting.schema.properties) return tablePart(setting);
  return el("div", { class: "card" }, fieldsOf(root(), [part]));
}

function items() {
  const number = (at) => el("span", { class: "number" }, String(at + 1));
  return [
    el("h2", {}, "Set up"),
    Object.entries(STEPS).map(([part, title], at) => partButton(part, number(at), title)),
    el("h2", {}, "Settings"),
    tables().map((key) => partButton(key, root().child(key).declared.title)),
  ];
}

/** Resolves once the user has set one up. */
function offerRoom() {
  const about =
    "Imported recordings need none. To run people on this computer, set up its screen and devices.";
  return new Promise((resolve) => {
    const setUp = guarded(() => post("set-up").then(resolve));
    const start = button("Set up a room", setUp, { class: "primary" });
    fill(byId("part"), emptyState("This study has no room yet", about, start));
  });
}

if (!(await get("exists"))) await offerRoom();
const wordsFor = (steps) => titlesAlong(root(), steps).join(" › ");
const parts = showParts(store, { content, items, existing, partOf, leave: stopWatching, wordsFor });
await store.start();
await lookUpOutputs();
parts.refresh();
