// The console's requests to the session.

import { Refusal, request } from "../common/api.js";

const REFUSAL_MS = 3000;

let queue = Promise.resolve(true);
let refusal = { text: "", until: 0 };

// Why the last message was not taken, for a few seconds.
export const refusalText = () => (performance.now() < refusal.until ? refusal.text : "");

async function post(message) {
  try {
    await request("send", { method: "POST", body: JSON.stringify(message), keepalive: true });
    return true;
  } catch (error) {
    const text = error instanceof Refusal ? error.message : "The session did not answer.";
    refusal = { text, until: performance.now() + REFUSAL_MS };
    return false;
  }
}

// Messages go one after another, so that keys keep their order. Resolves to whether this one was taken.
export function send(kind, value = "", trial = "") {
  queue = queue.then(() => post({ kind, value, trial }));
  return queue;
}

export async function get(path) {
  const response = await request(path).catch(() => null);
  return response?.status === 200 ? response : null;
}
