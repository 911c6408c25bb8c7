// Corrections on their way to the file. The browser keeps each until the studio has settled it, so none is lost
// on a reload, when the file is in use, or when the studio stops. Any tab sends what another has left behind.

import { post } from "../common/api.js";
import { draft } from "../common/drafts.js";

// Its own tab sends a correction first, since that is where it can be undone.
const ORPHAN_MS = 3000;
const kept = draft("heartbeats/unsaved");
const tab = sessionStorage.getItem("heartbeats tab") ?? crypto.randomUUID();
sessionStorage.setItem("heartbeats tab", tab);

export const unsaved = () => kept.read() ?? [];
export const isOwn = (correction) => correction.tab === tab;

/** `request` is what the route `correct` takes. `purpose` is "edit", "undo" or "redo". */
export function keep(request, purpose) {
  kept.write([...unsaved(), { id: crypto.randomUUID(), tab, atMs: Date.now(), request, purpose }]);
}

export function discard(corrections) {
  const rest = unsaved().filter((one) => !corrections.some(({ id }) => id === one.id));
  if (rest.length) kept.write(rest);
  else kept.clear();
}

/** Sends each person's in order. Resolves to the error that holds some of them up, if any. */
export function deliver(settled) {
  return navigator.locks.request("heartbeats", async () => {
    const heldUp = new Map();
    for (const correction of unsaved()) {
      const person = `${correction.request.simulated} ${correction.request.participant}`;
      if (heldUp.has(person) || !(isOwn(correction) || Date.now() - correction.atMs > ORPHAN_MS)) continue;
      try {
        const reply = await post("correct", correction.request);
        discard([correction]);
        settled(correction, reply);
      } catch (error) {
        heldUp.set(person, error);
      }
    }
    return [...heldUp.values()][0];
  });
}
