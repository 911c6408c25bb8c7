// Shows the progress of a job, with a button that cancels it.

import { get, post, Refusal } from "./api.js";
import { guarded, notify } from "./dialogs.js";
import { button, el, fill } from "./dom.js";

const POLL_MS = 200;

/**
 * Resolves to the job's result. It rejects with a Refusal if the job fails, and with an AbortError, which
 * `guarded` and `ask` pass over, if it is cancelled. `changed` gets the job at each look.
 */
export async function followJob(job, container, changed = (_job) => {}, everyMs = POLL_MS) {
  const step = el("small");
  const bar = el("progress", { "aria-label": job.title });
  const cancel = job.cancellable && button("Cancel", guarded(() => post("../common/cancel", { name: job.name })));
  const view = el("div", { class: "job", role: "status" }, el("div", {}, el("b", {}, job.title), " ", step, bar), cancel);
  fill(container, view);
  try {
    changed(job);
    while (job.state === "running") {
      step.textContent = job.total ? `${job.step}: ${job.done} of ${job.total}` : job.step;
      if (job.total) bar.value = job.done / job.total;
      else bar.removeAttribute("value");
      await new Promise((resolve) => setTimeout(resolve, everyMs));
      job = await get("../common/job", { name: job.name });
      changed(job);
    }
  } finally {
    view.remove();
  }
  if (job.state === "cancelled") throw new DOMException("Cancelled.", "AbortError");
  if (job.state === "failed") throw new Refusal(job.error, job.arguments);
  for (const warning of job.warnings) notify(warning, "warning");
  return job.result;
}

/** The job of that name if it is running, as it may be after a reload or from another tab. */
export async function runningJob(name) {
  const job = await get("../common/job", { name });
  return job?.state === "running" ? job : null;
}
