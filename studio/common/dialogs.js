// Notices, questions to the user, and buttons that cannot be pressed twice.

import { isCancelled } from "./api.js";
import { button, callout, el, fill } from "./dom.js";

const NOTICE_MS = 5000;
const notices = el("div", { id: "notices", "aria-live": "polite" });
document.body.append(notices);

/** A problem stays until it is closed. `action` is an optional button, such as Undo. */
export function notify(text, kind = "ok", action = null) {
  for (const earlier of notices.querySelectorAll(".callout")) {
    if (earlier.firstChild.textContent === text) earlier.remove();
  }
  const close = button("×", () => notice.remove(), { class: "plain", "aria-label": "Close this notice" });
  const notice = callout(kind, el("span", {}, text), action, close);
  action?.addEventListener("click", () => notice.remove());
  notices.append(notice);
  if (kind !== "problem") setTimeout(() => notice.remove(), action ? 2 * NOTICE_MS : NOTICE_MS);
  return notice;
}

/** What to show in place of work that failed. Nothing, if it was cancelled. */
export function problemCallout(error) {
  return isCancelled(error) ? null : callout("problem", error.message);
}

/** A handler that ignores further clicks until it has ended, and shows its error until the next try. */
export function guarded(work) {
  let isBusy = false;
  let lastProblem;
  return async (event = undefined) => {
    event?.preventDefault();
    if (isBusy) return;
    const control = event?.currentTarget;
    isBusy = true;
    lastProblem?.remove();
    control?.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      if (!isCancelled(error)) lastProblem = notify(error.message, "problem");
    } finally {
      isBusy = false;
      control?.removeAttribute("aria-busy");
    }
  };
}

/**
 * Resolves to what `submit` returns, or to null if the user backs out. An error of `submit` is shown in the
 * dialog, which stays open. With `yes: null` it only has Close.
 * @param {{title: string, body: any, yes?: string | null, no?: string, danger?: boolean, wide?: boolean, submit?: () => any}} options
 * @returns {Promise<any>}
 */
export function ask({
  title,
  body,
  yes = "OK",
  no = yes ? "Cancel" : "Close",
  danger = false,
  wide = false,
  submit = () => true,
}) {
  return new Promise((resolve) => {
    let answer = null;
    const problem = el("div");
    const back = button(no, () => dialog.close(), { autofocus: danger });
    const onward = yes && el("button", { class: danger ? "danger" : "primary" }, yes);
    const content = el("div", { class: "stack body" }, typeof body === "string" ? el("p", {}, body) : body);
    const form = el(
      "form",
      {},
      el("h2", {}, title),
      content,
      problem,
      el("div", { class: "row end" }, back, onward),
    );
    const dialog = el("dialog", { class: wide ? "wide" : null, "aria-label": title }, form);
    form.onsubmit = guarded(async () => {
      try {
        fill(problem);
        answer = (await submit()) ?? true;
        dialog.close();
      } catch (error) {
        fill(problem, problemCallout(error));
      }
    });
    // The second click of a double click on what opened it would take the focus from the first field.
    dialog.onmousedown = (event) => {
      if (event.detail > 1 && event.target === dialog) event.preventDefault();
    };
    dialog.onclose = () => {
      dialog.remove();
      resolve(answer);
    };
    document.body.append(dialog);
    dialog.showModal();
    // What is typed then takes the place of the value on offer.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.select();
  });
}
