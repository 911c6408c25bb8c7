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
export const isOwn = (letter) => letter.tab === tab;

/** `request` is what the route `correct` takes. `purpose` is "edit", "undo" or "redo". */
export function keep(request, purpose) {
  kept.write([...unsaved(), { id: crypto.randomUUID(), tab, atMs: Date.now(), request, purpose }]);
}

export function discard(letters) {
  const rest = unsaved().filter((one) => !letters.some(({ id }) => id === one.id));
  if (rest.length) kept.write(rest);
  else kept.clear();
}

/** Sends each person's in order. Resolves to the error that holds some of them up, if any. */
export function deliver(settled) {
  return navigator.locks.request("heartbeats", async () => {
    const heldUp = new Map();
    for (const letter of unsaved()) {
      const person = `${letter.request.simulated} ${letter.request.participant}`;
      if (heldUp.has(person) || !(isOwn(letter) || Date.now() - letter.atMs > ORPHAN_MS)) continue;
      try {
        const reply = await post("correct", letter.request);
        discard([letter]);
        settled(letter, reply);
      } catch (error) {
        heldUp.set(person, error);
      }
    }
    return [...heldUp.values()][0];
  });
}
