// The line under a form that says whether it is saved, and what stands in the way.

import { ask, guarded } from "../dialogs.js";
import { button, changeDetector, el, fill } from "../dom.js";

/**
 * `goTo` shows a place in the form, and `wordsFor` names one. `confirm` resolves to whether changes that
 * need the user's word may be saved.
 */
export function statusLine(store, { goTo, wordsFor, confirm = async () => true }) {
  const line = el("div", {
    id: document.getElementById("status") ? null : "status",
    class: "status",
    role: "status",
  });
  const hasChanged = changeDetector();

  async function discardIfSure() {
    const body = `The form goes back to what ${store.name} holds.`;
    const question = {
      title: "Discard the unsaved changes?",
      body,
      yes: "Discard",
      no: "Keep them",
      danger: true,
    };
    if (await ask(question)) await store.discard();
  }
  const discard = () => button("Discard", guarded(discardIfSure), { class: "small" });
  const decide = (words, decision) =>
    button(
      words,
      guarded(() => store.sync(decision)),
      { class: "small" },
    );

  /** @returns {[string, string, ...any[]]} */
  function state() {
    const [problem] = store.problems;
    if (store.failure) return ["problem", store.failure];
    if (store.conflicts.length) {
      const places = store.conflicts.map(wordsFor).join("; ");
      return [
        "warning",
        `Not saved: someone else changed this too: ${places}.`,
        decide("Keep mine", "mine"),
        decide("Take theirs", "theirs"),
      ];
    }
    if (problem) {
      const more = store.problems.length > 1 ? ` (and ${store.problems.length - 1} more)` : "";
      const what = [wordsFor(problem.place), problem.text].filter(Boolean).join(": ");
      const show =
        problem.place.length > 0 && button("Show", () => goTo(store.problems[0].place), { class: "small" });
      return [
        "warning",
        `${store.isSaved ? "" : "Not saved yet. "}${what}${more}`,
        show,
        !store.isSaved && discard(),
      ];
    }
    if (store.unconfirmed.length && !store.isSaved) {
      const review = guarded(async () => {
        if (await confirm()) await store.sync("confirmed");
      });
      return [
        "info",
        "Not saved yet. People have taken part, and this changes what later ones get.",
        button("Review and save…", review, { class: "small primary" }),
        discard(),
      ];
    }
    return ["", store.isSaved ? `Saved in ${store.name}` : "Saving…"];
  }

  store.addEventListener("status", () => {
    const [kind, text, ...buttons] = state();
    if (!hasChanged([kind, text])) return;
    line.className = `status ${kind}`;
    fill(line, el("span", { class: "grow" }, text), buttons);
  });
  return line;
}
