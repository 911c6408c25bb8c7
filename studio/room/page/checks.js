// The check of the study and the room, and the list for a room's first day.

import { post } from "../common/api.js";
import { guarded, problemCallout } from "../common/dialogs.js";
import { button, callout, counted, el, fill, titled } from "../common/dom.js";
import { draft } from "../common/drafts.js";
import { followJob, runningJob } from "../common/jobs.js";

const LEVELS = { problem: "Problem", warning: "Warning", ok: "Fine" };

const FIRST_DAY = [
  [
    "Set the tracker up for the participants' screen.",
    "In Tobii's Eye Tracker Manager, or in Gazepoint Control.",
  ],
  ["Measure the screen and the viewing distance.", "Enter them under Screen, and then run the Check."],
  [
    "Look at each corner of the screen in turn.",
    "Under Live signals, the ring should go to the same corner, and the distance should be yours.",
  ],
  ["Watch the signals for a minute.", "The rate should be the tracker's own, with no alarm."],
  ["Close your left eye.", "One eye should vanish under Head, with no jump in the gaze."],
  [
    "Run yourself as a participant, under Collect.",
    "The head should move as in a mirror, and validation should pass. Withdraw that ID afterwards.",
  ],
  [
    "During that run, unplug the tracker for 10 s.",
    "Expect an alarm, then gaze again, and a gap on the session's quality page.",
  ],
  ["End a run from the Task Manager.", "Collect should then offer to resume it."],
  ["Count your pulse at the wrist.", "Compare it with the heart rate in that session's results."],
];

function verdict(findings) {
  const count = (level) => findings.filter((one) => one.level === level).length;
  if (count("problem")) {
    return callout("problem", el("b", {}, `Not ready: ${counted(count("problem"), "problem")}.`));
  }
  const warnings = count("warning") ? ` Read the ${counted(count("warning"), "warning")}.` : "";
  return callout(warnings ? "warning" : "ok", el("b", {}, `Ready to run.${warnings}`));
}

export function checkPage(store) {
  const progress = el("div");
  const heading = el("div");
  const list = el("div", { class: "card findings" });

  function draw({ items, state }) {
    const findings = [...new Map(items.map((one) => [one.text, one])).values()];
    const sorted = Object.keys(LEVELS).flatMap((level) => findings.filter((one) => one.level === level));
    fill(
      list,
      sorted.map(({ level, text }) => [
        el("span", { class: `tag ${level}` }, LEVELS[level]),
        el("span", {}, text),
      ]),
    );
    fill(heading, state === "done" && verdict(findings));
  }
  async function follow(job) {
    try {
      await followJob(job, progress, draw);
    } catch (error) {
      fill(heading, problemCallout(error));
    }
  }
  async function check() {
    await store.sync();
    if (!store.isSaved) throw new Error("Mend the settings first, as the line below says.");
    await follow(await post("check"));
  }
  runningJob("check").then((job) => job && follow(job));
  const run = button("Run the check", guarded(check), { class: "primary" });
  const about =
    "It tries the devices, the stimuli, the disk and the sound, and opens the participants' window for a moment.";
  const top = el("div", { class: "row spread" }, titled("Check", about, { class: "grow" }), run);
  return [top, progress, heading, list];
}

export function checklistPage() {
  const ticked = draft("first day");
  const items = FIRST_DAY.map(([step, how]) => {
    const box = el("input", { type: "checkbox", checked: ticked.read()?.includes(step) ?? false });
    box.onchange = () => {
      const others = (ticked.read() ?? []).filter((one) => one !== step);
      ticked.write(box.checked ? [...others, step] : others);
    };
    return el(
      "li",
      {},
      el("label", { class: "check" }, box, el("span", {}, el("b", {}, step), el("small", {}, how))),
    );
  });
  const heading = titled("First day", "Go through this once in each room, before your first participant.");
  return [heading, el("ol", { class: "card stack checklist" }, items)];
}
