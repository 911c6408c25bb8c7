// Requests to the studio's server. Addresses are relative to the page.

/** The server's refusal, in words for the user. `arguments` names those that would mend it. */
export class Refusal extends Error {
  constructor(message, remedies = []) {
    super(message);
    this.arguments = remedies;
  }
}

export class Stopped extends Error {
  constructor() {
    super("The studio has stopped. Open it again. What you typed is kept in this browser.");
  }
}

/** Whether the user cancelled the work, which needs no word. */
export const isCancelled = (error) => error?.name === "AbortError";
export const cancellation = () => new DOMException("Cancelled.", "AbortError");

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  if (!given.length) return path;
  const pairs = given.map(([name, value]) => [name, String(value)]);
  return `${path}?${new URLSearchParams(pairs)}`;
}

/** The response, if it is no refusal. */
export async function request(address, options = {}) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    throw isCancelled(error) ? error : new Stopped();
  }
  if (response.ok) return response;
  // A studio that was started again has another token.
  if (response.status === 403) throw new Stopped();
  const reply = await response.json().catch(() => null);
  const fault = `This is a fault in adgaze (status ${response.status}). Please report it.`;
  throw new Refusal(reply?.error ?? fault, reply?.arguments);
}

export async function get(path, query = {}, signal = undefined) {
  return (await request(withQuery(path, query), { signal })).json();
}

export async function post(path, body = {}) {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
}

export async function upload(path, query, file, signal = undefined) {
  const { max_upload_bytes } = await get("../common/about");
  if (file.size > max_upload_bytes) {
    throw new Refusal(`${file.name} is over the limit of ${max_upload_bytes / 1e9} GB for one file.`);
  }
  return (await request(withQuery(path, query), { method: "PUT", body: file, signal })).json();
}
