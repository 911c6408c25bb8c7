// Starting a session or a rehearsal, and following it.

import { get, post } from "../common/api.js";
import { ask, guarded, notify } from "../common/dialogs.js";
import { button, callout, el, field, select } from "../common/dom.js";
import { draft, keepTyped } from "../common/drafts.js";
import { mayLeaveUnsaved } from "../common/forms/unsaved.js";
import { followJob } from "../common/jobs.js";
import { showQuality } from "./person.js";

const list = (texts) => el("ul", {}, texts.map((text) => el("li", {}, text)));

/** Resolves to whether it was started. */
export async function start(request, page) {
  const changes = await post("approval", { request });
  if (!(await mayLeaveUnsaved())) return false;
  if (changes.length) {
    const body = [el("p", {}, "Since the last session:"), list(changes), el("p", {}, "Go on only if the researcher has approved this.")];
    if (!(await ask({ title: "The study was edited", body, yes: "It is approved: start", danger: true }))) return false;
  }
  const { running } = await get("../common/about");
  const body = `This is still going on, and would be cancelled: ${running.join("; ")}.`;
  if (running.length && !(await ask({ title: "Start the session now?", body, yes: "Start" }))) return false;
  await post("start", { request: { ...request, accept_changes: changes.length > 0 } });
  await page.look();
  return true;
}

export async function resume(participant, asBefore, page) {
  const body = "The session goes on at the trial where it stopped. Someone else needs an ID of their own.";
  if (await ask({ title: `Is ${participant} here to go on?`, body, yes: "Resume" })) await start({ participant, resume: true, ...asBefore }, page);
}

function personCard({ next_id, rig, chosen, factors }, page) {
  const participant = el("input", { value: next_id, required: true, maxLength: 40, spellcheck: false, autocomplete: "off" });
  const kept = keepTyped(participant, "participant");
  const reading = chosen.length > 0 && select(chosen, chosen[0]);
  const levels = Object.entries(factors).map(([factor, names]) => [factor, select([["", "Balanced"], ...names], "")]);
  async function submit() {
    const condition = [reading, ...levels.map(([, control]) => control)].map((control) => control.value).filter(Boolean).join("+");
    if (!(await start({ participant: participant.value.trim(), condition }, page))) return;
    kept.clear();
    for (const [, control] of levels) control.value = "";
    await page.showSide(rig.is_simulated);
  }
  const forced = levels.length > 0 && el("details", {}, el("summary", { class: "soft" }, "Choose the condition by hand"), el("div", { class: "row" }, levels.map(([factor, control]) => field(factor, control))));
  const note = rig.is_simulated
    ? callout("info", "The room's devices are simulated, so this is a rehearsal too. ", el("a", { href: "../room/?part=devices" }, "Choose real devices"), " to collect data.")
    : el("small", {}, "Use a code, never a name.");
  const row = el("div", { class: "row" }, field("Participant ID", participant), reading && field("Reading", reading), el("button", { class: "primary" }, "Start the session"));
  return el("form", { class: "card stack", onsubmit: guarded(submit) }, el("h2", {}, "Run a participant"), row, note, forced);
}

export async function followSimulation(job, page) {
  const awaited = draft("simulation");
  awaited.write(job.id);
  try {
    notify((await followJob(job, page.progress, ({ state }) => state === "running" || awaited.clear())).join(" "));
  } finally {
    await page.showSide(true);
  }
}

function rehearsalCard({ rig }, page) {
  const realDevices = el("input", { type: "checkbox" });
  const rehearse = guarded(async (event) => {
    const now = new Date();
    const [month, day, hour, minute, second] = [now.getMonth() + 1, now.getDate(), now.getHours(), now.getMinutes(), now.getSeconds()].map((part) => String(part).padStart(2, "0"));
    const participant = `rehearsal_${month}${day}_${hour}h${minute}m${second}s`;
    const short = event.currentTarget.value === "short";
    if (await start({ participant, dry_run: true, short, real_devices: realDevices.checked }, page)) await page.showSide(true);
  });
  async function simulate() {
    const people = el("input", { type: "number", value: 30, min: 1, required: true });
    const body = field("How many people", people, "They are made up, with no window, so that you can try the results before anyone comes.");
    const job = await ask({ title: "Simulate people", body, yes: "Simulate", submit: () => post("simulate", { people: people.valueAsNumber }) });
    if (job) await followSimulation(job, page);
  }
  const buttons = [button("Quick rehearsal", rehearse, { value: "short" }), button("Whole rehearsal", rehearse), button("Simulate people…", guarded(simulate))];
  const note = el("small", {}, "A simulated participant goes through the study on the screen. It never counts as data.");
  const real = rig.is_real && el("label", { class: "check" }, realDevices, "Record from the real devices");
  return el("div", { class: "card stack" }, el("h2", {}, "Rehearse"), el("div", { class: "row" }, buttons), note, real);
}

export function startCards(standing, page) {
  return el("div", { class: "starts" }, personCard(standing, page), rehearsalCard(standing, page));
}

export function sessionCard({ request, state, step, console: consoleAddress, warnings, outcome, error, started_s }, page) {
  const who = request.dry_run ? "The rehearsal" : `The session of ${request.participant}`;
  const notes = warnings.map((text) => callout("warning", text));
  if (state === "running") {
    const since = new Date(1000 * started_s).toLocaleTimeString(undefined, { timeStyle: "short" });
    const link = consoleAddress && el("a", { class: "button primary", href: consoleAddress, target: "adgaze-console", rel: "noreferrer" }, "Open the console");
    return el(
      "div",
      { class: "card stack running", role: "status" },
      el("div", { class: "row spread" }, el("h2", {}, `${who} is running`), link),
      el("p", {}, step ? `${step}…` : `It was started at ${since}, in a window of its own. Closing the studio does not end it.`),
      el("small", {}, page.keys),
    );
  }
  if (state === "reviewing") return el("div", { class: "card stack" }, el("h2", {}, `${who} is over`), el("progress", { "aria-label": "Looking at its quality" }));
  const dismiss = button("Close", guarded(() => post("dismiss").then(page.look)));
  if (state === "failed") return el("div", { class: "card stack" }, el("div", { class: "row spread" }, el("h2", {}, `${who} stopped`), dismiss), callout("problem", error), notes);
  const details = outcome.quality_page && button("Quality in detail", guarded(() => showQuality(request.participant, outcome.is_rehearsal, page)));
  const { dry_run, real_devices } = request;
  const goOn = outcome.has_ended_early && !request.short && button("Resume…", guarded(() => resume(request.participant, { dry_run, real_devices }, page)));
  const heading = el("h2", {}, `${who} ${outcome.has_ended_early ? "ended early" : "is over"}`);
  return el("div", { class: "card stack outcome", role: "status" }, el("div", { class: "row" }, el("div", { class: "grow" }, heading), goOn, details, dismiss), list(outcome.sentences), notes);
}
