// The words around the plots: the RMSSD, the list of corrections, and what is amiss.

import { Stopped } from "../common/api.js";
import { button, byId, callout, counted, el, fill, firstClickOnly } from "../common/dom.js";
import { VIEW_S } from "./plots.js";

function rmssdText(what, rmssd) {
  const text = (ms) => (ms === null ? "none" : `${ms.toFixed(1)} ms`);
  const now = text(rmssd.ms);
  const detected = text(rmssd.detected_ms);
  const notes = [rmssd.reason, now === detected ? "" : `${detected} before corrections`].filter(Boolean);
  return `RMSSD ${what}: ${now}${notes.length ? ` (${notes.join("; ")})` : ""}`;
}

export function showRmssd(state, startS, inView) {
  const middleS = startS + VIEW_S / 2;
  const trial = state.trials.findLast((one) => one.start_s <= middleS && middleS < one.end_s);
  byId("rmssd-view").textContent = inView ? rmssdText("in view", inView) : "RMSSD in view: …";
  byId("rmssd-trial").textContent = trial ? rmssdText(`of ${trial.trial}`, trial.rmssd) : "";
}

const smallButton = (text, action) => button(text, firstClickOnly(action), { class: "small" });

export function listCorrections(state, takeBack, show) {
  const since = (timeS) => (timeS - state.span_s[0]).toFixed(2);
  const items = state.corrections.map(({ row, fault }) => {
    const [action, timeS, endS] = row;
    const back = smallButton("Take back", () => takeBack(row));
    if (fault) return el("li", { class: "fault" }, back, `Not applied: ${fault}`);
    const what = action === "add" ? "added" : "removed";
    const text =
      action === "reject"
        ? `Rejected from ${since(timeS)} to ${since(endS)} s`
        : `Beat ${what} at ${since(timeS)} s`;
    return el(
      "li",
      {},
      back,
      smallButton("Show", () => show(timeS)),
      text,
    );
  });
  fill(
    byId("corrections"),
    items.length ? items : el("span", { class: "soft" }, "None. Beats are used as they were detected."),
  );
  let problem = "";
  if (state.unreadable) {
    problem = `${state.unreadable} Until the file is mended, beats are shown as detected.`;
  } else if (state.corrections.some(({ fault }) => fault)) {
    problem =
      "Some saved corrections cannot be applied, so analysis leaves this person out. Take them back below.";
  }
  fill(byId("problem"), problem ? callout("problem", problem) : null);
}

/** `obstacle` is the error that keeps these corrections from being saved. */
export function showUnsaved(corrections, obstacle, discard) {
  const people = [...new Set(corrections.map(({ request }) => request.participant))].join(", ");
  const waiting = `Not saved yet: ${counted(corrections.length, "correction")} of ${people}, kept in this browser until saving works.`;
  // The bar at the top says when the studio has stopped.
  const reason = obstacle instanceof Stopped ? "" : obstacle?.message;
  const text = obstacle && corrections.length ? `${waiting} ${reason}` : "";
  if (text === (byId("unsaved").querySelector("span")?.textContent ?? "")) return;
  fill(
    byId("unsaved"),
    text ? callout("warning", el("span", {}, text), smallButton("Discard", discard)) : null,
  );
}
