// Choosing the participants' screen and the devices from those that are found.

import { post } from "../common/api.js";
import { guarded, notify } from "../common/dialogs.js";
import { button, callout, el, fill, titled } from "../common/dom.js";
import { fieldsOf } from "../common/forms/form.js";
import { live } from "../common/forms/plain.js";
import { asList } from "../common/forms/setting.js";
import { followJob } from "../common/jobs.js";

export const SIGNALS = ["gaze", "ppg", "ecg"];
const USES = {
  gaze: "Use as the eye tracker",
  ppg: "Use as the pulse sensor",
  ecg: "Use as the ECG",
  streams: "Record it alongside",
};
const SOURCES = {
  simulated: "Simulated, to rehearse",
  tobii: "Tobii",
  gazepoint: "Gazepoint",
  lsl: "An LSL stream",
  replay: "A recording, played back",
  mouse: "The mouse",
  none: "None",
};
const LONGEST_LABEL = 40;
const REAL = ["tobii", "gazepoint", "lsl"];

// Null until they are known.
let outputs = null;
let found = null;

export async function lookUpOutputs() {
  try {
    outputs = await followJob(await post("outputs"), el("div"));
  } catch {
    outputs = { monitors: [], sounds: [] }; // as while a session is running
  }
}

const sourcesOf = (values) => SIGNALS.map((signal) => values[signal]?.source);
const hasReal = (values) => sourcesOf(values).some((source) => REAL.includes(source));
const usualSource = (values, signal) => (signal === "ecg" || hasReal(values) ? "none" : "simulated");

export function hintsFor(setting) {
  const [table, key] = setting.place;
  if (SIGNALS.includes(table) && key === undefined) {
    return {
      kinds: SOURCES,
      usualKind: usualSource(setting.store.values, table),
      first: ["profile", "name", "serial", "port", "file", "…"],
    };
  }
  if (table === "browser") return { isTyped: true };
  return table === "sound" && key === "device" ? { suggested: outputs?.sounds ?? [] } : {};
}

export function screenPage(root) {
  const screen = root.child("screen");
  const list = el("div", { class: "row" });
  function choice(monitor) {
    const isChosen = Object.entries(monitor).every(([key, value]) => screen.child(key).value === value);
    const words = [
      el("b", {}, `Monitor ${monitor.number}`),
      el("small", {}, `${monitor.width_px} × ${monitor.height_px}`),
    ];
    const choose = () => root.store.replace({ ...root.store.values, screen: { ...screen.own, ...monitor } });
    return button(words, choose, { class: "monitor", "aria-pressed": isChosen });
  }
  function drawMonitors() {
    if (outputs?.monitors.length) return fill(list, outputs.monitors.map(choice));
    const text = outputs ? "No monitor was found. Type its resolution below." : "Looking for monitors…";
    return fill(list, el("span", { class: "soft" }, text));
  }
  live(list, () => [outputs?.monitors, screen.own], drawMonitors);
  const about =
    "Choose the participants' monitor, and measure it with a ruler. Every visual angle depends on these sizes.";
  return [titled("Screen", about), el("div", { class: "card stack" }, list, fieldsOf(screen))];
}

function use({ store }, { table, settings, label }) {
  const values = { ...store.values };
  if (table === "streams") {
    const others = asList(values.streams).filter((one) => one.name !== settings.name);
    const plainName = settings.name.toLowerCase().replaceAll(/[^a-z0-9]+/g, "_");
    values.streams = [...others, { label: `s_${plainName}`.slice(0, LONGEST_LABEL), ...settings }];
    notify(`${label} is listed under Further streams.`);
  } else {
    // A simulated device beside a real one would turn every session into a rehearsal.
    for (const signal of SIGNALS.filter((one) => values[one]?.source === "simulated")) {
      values[signal] = { source: "none" };
    }
    values[table] = settings;
  }
  store.replace(values);
}

/** What these sources mean for a session, if it is no ordinary one. */
function meaningOf(sources) {
  const isAny = (kinds) => sources.some((source) => kinds.includes(source));
  if (isAny(REAL) && isAny(["simulated", "replay"])) {
    return callout(
      "problem",
      "One device is real and another is simulated, so no session can run. Choose the real one, or None.",
    );
  }
  if (sources.every((source) => REAL.includes(source) || source === "none")) return null;
  return callout(
    "info",
    "While a device is not a real one, every session is a rehearsal, and is kept apart from people's data.",
  );
}

function deviceCard(setting) {
  const { title } = setting.declared;
  const properties = { class: "card stack", role: "group", "aria-label": title };
  return el("div", properties, el("h2", {}, title), fieldsOf(setting));
}

export function devicesPage(root) {
  const list = el("div", { class: "stack" });
  const progress = el("div");
  function drawFound() {
    const row = (device) =>
      el(
        "div",
        { class: "found" },
        el("b", { class: "grow" }, device.label),
        button(USES[device.table], () => use(root, device), { class: "small" }),
      );
    const none = callout(
      "warning",
      "Nothing was found. See that the device is plugged in and switched on, and that its own program is running and streaming. Streams from another computer need its address under LSL.",
    );
    fill(list, found && (found.length ? found.map(row) : none));
  }
  async function findDevices() {
    await root.store.sync();
    let items = [];
    await followJob(await post("find"), progress, (job) => (items = job.items));
    found = items;
    drawFound();
  }
  const find = button("Find devices", guarded(findDevices), { class: "primary" });
  drawFound();

  const meaning = el("div");
  const sources = () => SIGNALS.map((signal) => root.child(signal).tag);
  live(meaning, sources, (now) => fill(meaning, meaningOf(now)));
  const cards = SIGNALS.map((signal) => deviceCard(root.child(signal)));
  return [
    el("div", { class: "row spread" }, el("h1", {}, "Devices"), find),
    progress,
    el("div", { class: "card stack", id: "found" }, list),
    meaning,
    cards,
  ];
}
