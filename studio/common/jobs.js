// Shows the progress of a job, with a button that cancels it.

import { cancellation, get, post, Refusal, sleep } from "./api.js";
import { guarded, notify } from "./dialogs.js";
import { button, el, fill } from "./dom.js";

const POLL_MS = 200;

/** A title over a bar. `report` moves that, or makes it endless if there is no total. */
export function progressView(title, ...buttons) {
  const words = el("small");
  const bar = el("progress", { "aria-label": title });
  const about = el("div", {}, el("b", {}, title), " ", words, bar);
  function report({ done, total, step = "" }) {
    const count = total ? `${done} of ${total}` : "";
    words.textContent = [title.startsWith(step) ? "" : step, count].filter(Boolean).join(": ");
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
  return { view: el("div", { class: "job", role: "status" }, about, buttons), report };
}

/**
 * Resolves to the job's result. It rejects with a Refusal if the job fails, and with a cancellation, which
 * `guarded` and `ask` pass over, if it is cancelled. `changed` gets the job at each look.
 */
export async function followJob(job, container, changed = (_job) => {}, everyMs = POLL_MS) {
  const cancel = guarded(() => post("../common/cancel", { name: job.name }));
  const { view, report } = progressView(job.title, job.cancellable && button("Cancel", cancel));
  fill(container, view);
  try {
    changed(job);
    while (job.state === "running") {
      report(job);
      await sleep(everyMs);
      job = await get("../common/job", { name: job.name });
      changed(job);
    }
  } finally {
    view.remove();
  }
  if (job.state === "cancelled") throw cancellation();
  if (job.state === "failed") throw new Refusal(job.error, job.arguments);
  for (const warning of job.warnings) notify(warning, "warning");
  return job.result;
}

/** The job of that name if it is running, as it may be after a reload or from another tab. */
export async function runningJob(name) {
  const job = await get("../common/job", { name });
  return job?.state === "running" ? job : null;
}
