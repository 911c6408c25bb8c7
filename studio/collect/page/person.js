// What can be done about one person.

import { post, withQuery } from "../common/api.js";
import { ask } from "../common/dialogs.js";
import { bulleted, callout, counted, el, field } from "../common/dom.js";
import { followJob } from "../common/jobs.js";

export function tell(title, sentences) {
  return ask({
    title,
    body: sentences.map((text) => el("p", { style: "white-space: pre-line" }, text)),
    yes: null,
  });
}

export async function showQuality(participant, simulated, page) {
  await followJob(await post("review", { participant, simulated }), page.progress);
  const frame = el("iframe", {
    src: withQuery("quality-page", { participant, simulated }),
    title: "The quality page",
  });
  await ask({ title: `The session of ${participant}`, body: frame, yes: null, wide: true });
}

export async function rename(participant, page) {
  const to = el("input", { value: participant, required: true, maxLength: 40, spellcheck: false });
  const progress = el("div");
  const submit = async () =>
    followJob(await post("rename", { participant, to: to.value, simulated: page.simulated }), progress);
  const sentences = await ask({
    title: `Change the ID ${participant}`,
    body: [field("New ID", to), progress],
    yes: "Change it",
    submit,
  });
  await page.load();
  if (sentences?.length > 1) await tell("The ID is changed", sentences);
}

function listUnder(heading, names) {
  return names.length > 0 && el("div", {}, el("p", {}, heading), bulleted(names));
}

export async function withdraw(participant, page) {
  const { own, results, exports, kept } = await post("withdrawal", { participant });
  const typed = el("input", { autocomplete: "off", spellcheck: false });
  const progress = el("div");
  const files = `${counted(own.length, "file")} of theirs, and ${counted(results, "file")} of results`;
  const body = [
    callout(
      "problem",
      "This deletes their data for good, here and in the backup. To leave someone out of the results and keep their data, exclude them under Results.",
    ),
    el("details", {}, el("summary", {}, files), bulleted(own)),
    listUnder("These saved results are deleted too, and can be saved again:", exports),
    listUnder("These are kept, since they may be your own work. They may still hold this person:", kept),
    field(`Type ${participant} to confirm`, typed),
    progress,
  ];
  async function submit() {
    if (typed.value.trim().toLowerCase() !== participant.toLowerCase()) {
      throw new Error(`Type ${participant} first. Nothing was deleted.`);
    }
    return followJob(await post("withdraw", { participant }), progress);
  }
  const sentences = await ask({
    title: `Withdraw ${participant}?`,
    body,
    yes: "Delete their data",
    danger: true,
    submit,
  });
  await page.load();
  await page.look();
  if (sentences) await tell("Withdrawn", sentences);
}
