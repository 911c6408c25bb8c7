// Starting a session or a rehearsal, and following it.

import { get, post } from "../common/api.js";
import { ask, guarded, notify } from "../common/dialogs.js";
import { bulleted, button, callout, el, field, select } from "../common/dom.js";
import { draft, keepTyped } from "../common/drafts.js";
import { mayLeaveUnsaved } from "../common/forms/unsaved.js";
import { followJob } from "../common/jobs.js";
import { showQuality } from "./person.js";

/** Resolves to whether it was started. */
export async function start(request, page) {
  const changes = await post("approval", { request });
  if (!(await mayLeaveUnsaved())) return false;
  if (changes.length) {
    const body = [
      el("p", {}, "Since the last session:"),
      bulleted(changes),
      el("p", {}, "Go on only if the researcher has approved this."),
    ];
    if (!(await ask({ title: "The study was edited", body, yes: "It is approved: start", danger: true }))) {
      return false;
    }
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
  if (await ask({ title: `Is ${participant} here to go on?`, body, yes: "Resume" })) {
    await start({ participant, resume: true, ...asBefore }, page);
  }
}

function personCard({ next_id, rig, chosen, factors }, page) {
  const participant = el("input", {
    value: next_id,
    required: true,
    maxLength: 40,
    spellcheck: false,
    autocomplete: "off",
  });
  const kept = keepTyped(participant, "participant");
  const reading = chosen.length ? select(chosen, chosen[0]) : null;
  const levels = Object.entries(factors).map(([factor, names]) => [
    factor,
    select([["", "Balanced"], ...names], ""),
  ]);
  async function submit() {
    const chosenLevels = [reading?.value, ...levels.map(([, control]) => control.value)];
    const condition = chosenLevels.filter(Boolean).join("+");
    if (!(await start({ participant: participant.value.trim(), condition }, page))) return;
    kept.clear();
    for (const [, control] of levels) control.value = "";
    await page.showSide(rig.is_simulated);
  }
  const fields = levels.map(([factor, control]) => field(factor, control));
  const summary = el("summary", { class: "soft" }, "Choose the condition by hand");
  const forced = fields.length > 0 && el("details", {}, summary, el("div", { class: "row" }, fields));
  const note = rig.is_simulated
    ? callout(
        "info",
        "The room's devices are simulated, so this is a rehearsal too. ",
        el("a", { href: "../room/?part=devices" }, "Choose real devices"),
        " to collect data.",
      )
    : el("small", {}, "Use a code, never a name.");
  const row = el(
    "div",
    { class: "row" },
    field("Participant ID", participant),
    reading && field("Reading", reading),
    el("button", { class: "primary" }, "Start the session"),
  );
  return el(
    "form",
    { class: "card stack", onsubmit: guarded(submit) },
    el("h2", {}, "Run a participant"),
    row,
    note,
    forced,
  );
}

export async function followSimulation(job, page) {
  const awaited = draft("simulation");
  awaited.write(job.id);
  try {
    const sentences = await followJob(job, page.progress, ({ state }) => {
      if (state !== "running") awaited.clear();
    });
    notify(sentences.join(" "));
  } finally {
    await page.showSide(true);
  }
}

/** Such as "rehearsal_0314_09h05m30s". */
function rehearsalId(now) {
  const padded = (number) => String(number).padStart(2, "0");
  const day = padded(now.getMonth() + 1) + padded(now.getDate());
  return `rehearsal_${day}_${padded(now.getHours())}h${padded(now.getMinutes())}m${padded(now.getSeconds())}s`;
}

function rehearsalCard({ rig }, page) {
  const realDevices = el("input", { type: "checkbox" });
  const rehearse = guarded(async (event) => {
    const participant = rehearsalId(new Date());
    const short = event.currentTarget.value === "short";
    if (await start({ participant, dry_run: true, short, real_devices: realDevices.checked }, page)) {
      await page.showSide(true);
    }
  });
  async function simulate() {
    const people = el("input", { type: "number", value: 30, min: 1, required: true });
    const body = field(
      "How many people",
      people,
      "They are made up, with no window, so that you can try the results before anyone comes.",
    );
    const job = await ask({
      title: "Simulate people",
      body,
      yes: "Simulate",
      submit: () => post("simulate", { people: people.valueAsNumber }),
    });
    if (job) await followSimulation(job, page);
  }
  const buttons = [
    button("Quick rehearsal", rehearse, { value: "short" }),
    button("Whole rehearsal", rehearse),
    button("Simulate people…", guarded(simulate)),
  ];
  const note = el(
    "small",
    {},
    "A simulated participant goes through the study on the screen. It never counts as data.",
  );
  const real = rig.is_real && el("label", { class: "check" }, realDevices, "Record from the real devices");
  return el(
    "div",
    { class: "card stack" },
    el("h2", {}, "Rehearse"),
    el("div", { class: "row" }, buttons),
    note,
    real,
  );
}

export function startCards(standing, page) {
  return el("div", { class: "starts" }, personCard(standing, page), rehearsalCard(standing, page));
}

function runningCard(who, session, page) {
  const since = new Date(1000 * session.started_s).toLocaleTimeString(undefined, { timeStyle: "short" });
  const started = `It was started at ${since}, in a window of its own. Closing the studio does not end it.`;
  const toConsole = {
    class: "button primary",
    href: session.console,
    target: "adgaze-console",
    rel: "noreferrer",
  };
  const link = session.console && el("a", toConsole, "Open the console");
  return el(
    "div",
    { class: "card stack running", role: "status" },
    el("div", { class: "row spread" }, el("h2", {}, `${who} is running`), link),
    el("p", {}, session.step ? `${session.step}…` : started),
    el("small", {}, page.keys),
  );
}

function outcomeButtons({ request, outcome }, page) {
  const { participant, dry_run, real_devices, short } = request;
  const goOn = guarded(() => resume(participant, { dry_run, real_devices }, page));
  const details = guarded(() => showQuality(participant, outcome.is_rehearsal, page));
  return [
    outcome.has_ended_early && !short && button("Resume…", goOn),
    outcome.quality_page && button("Quality in detail", details),
  ];
}

export function sessionCard(session, page) {
  const { request, state, outcome } = session;
  const who = request.dry_run ? "The rehearsal" : `The session of ${request.participant}`;
  if (state === "running") return runningCard(who, session, page);
  if (state === "reviewing") {
    const progress = el("progress", { "aria-label": "Looking at its quality" });
    return el("div", { class: "card stack" }, el("h2", {}, `${who} is over`), progress);
  }
  const notes = session.warnings.map((text) => callout("warning", text));
  const dismiss = guarded(() => post("dismiss").then(page.look));
  const close = button("Close", dismiss);
  if (state === "failed") {
    const top = el("div", { class: "row spread" }, el("h2", {}, `${who} stopped`), close);
    return el("div", { class: "card stack" }, top, callout("problem", session.error), notes);
  }
  const title = el("h2", {}, `${who} ${outcome.has_ended_early ? "ended early" : "is over"}`);
  const top = el(
    "div",
    { class: "row" },
    el("div", { class: "grow" }, title),
    outcomeButtons(session, page),
    close,
  );
  return el("div", { class: "card stack outcome", role: "status" }, top, bulleted(outcome.sentences), notes);
}
