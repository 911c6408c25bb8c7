// A settings file behind a form. Each edit goes into a draft, which all tabs share, and from there to the file.

import { get, post, Stopped } from "../api.js";
import { notify } from "../dialogs.js";
import { button } from "../dom.js";
import { draft } from "../drafts.js";

const SAVE_AFTER_MS = 350;
const LOOK_EVERY_MS = 2000;

export function isTable(value) {
  return value !== null && typeof value === "object" && !Array.isArray(value);
}

/** Whatever the order of their keys. */
export function isSame(one, other) {
  function sorted(_key, value) {
    if (!isTable(value)) return value;
    const keys = Object.keys(value).sort();
    return Object.fromEntries(keys.map((key) => [key, value[key]]));
  }
  return JSON.stringify(one, sorted) === JSON.stringify(other, sorted);
}

/** Sends "edit" when the form changed the values, "replace" when something else did, and "status". */
export class Settings extends EventTarget {
  /** @type {any} */
  values = null;
  /** @type {any} */
  schema = null;
  problems = [];
  conflicts = [];
  unconfirmed = [];
  // Why the file cannot be read or written just now.
  failure = "";
  #inFile = null;
  #draft;
  #routes;
  #timer;
  #watch;

  /** `name` is the file's path in the study, and `routes` where its routes are, from the page. */
  constructor(name, routes = "") {
    super();
    this.name = name;
    this.#routes = routes;
    this.#draft = draft(name);
  }

  get isSaved() {
    return this.#draft.read() === null;
  }

  async start() {
    this.schema = await get(`${this.#routes}schema`);
    this.#draft.watch(() => {
      if (this.isSaved) this.#later();
      else this.#adoptDraft();
    });
    await this.sync();
    this.#watch = setInterval(() => {
      if (!document.hidden) this.sync();
    }, LOOK_EVERY_MS);
    // Leaving for another page must not leave the last letters unsaved.
    document.addEventListener("click", async (event) => {
      const link = /** @type {any} */ (event.target).closest("a[href]:not([target])");
      if (!link || this.isSaved || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      await this.sync();
      location.href = link.href;
    });
  }

  async close() {
    clearInterval(this.#watch);
    await this.sync();
  }

  edit(values) {
    this.#draft.write({ base: this.#draft.read()?.base ?? this.#inFile, edited: values });
    this.values = values;
    this.#later();
    this.#tell("edit");
    this.#tell("status");
  }

  /** An edit after which the form is drawn anew. */
  replace(values) {
    this.edit(values);
    this.#tell("replace");
  }

  /** Offers to take a removal back. `restore` puts the thing into the values of that time. */
  offerUndo(text, restore) {
    notify(
      text,
      "info",
      button("Undo", () => this.replace(restore(this.values))),
    );
  }

  async discard() {
    await navigator.locks.request(this.name, () => this.#draft.clear());
    await this.sync();
  }

  /** `decision` answers a conflict with "mine" or "theirs", or says that the changes are "confirmed". */
  async sync(decision = "") {
    await navigator.locks.request(this.name, async () => {
      try {
        await this.#exchange(decision);
        this.failure = "";
      } catch (error) {
        this.failure = error instanceof Stopped ? "" : error.message;
        this.#adoptDraft();
      }
    });
    this.#tell("status");
  }

  async #exchange(decision) {
    const sent = this.#draft.read();
    this.#inFile ??= sent?.base ?? (await get(`${this.#routes}values`, { file: this.name }));
    const { base, edited } = sent ?? { base: this.#inFile, edited: this.#inFile };
    const reply = await post(`${this.#routes}save`, { file: this.name, base, edited, decision });
    const now = this.#draft.read();
    if (!isSame(now, sent)) {
      // Typing went on meanwhile. What was sent is in the file, so it is no longer a change.
      if (now && sent && reply.saved) this.#draft.write({ base: sent.edited, edited: now.edited });
      return;
    }
    this.problems = reply.problems;
    this.conflicts = reply.conflicts;
    this.unconfirmed = reply.unconfirmed;
    this.#inFile = reply.saved ? reply.values : reply.in_file;
    if (reply.saved) this.#draft.clear();
    else if (!reply.conflicts.length) this.#draft.write({ base: reply.in_file, edited: reply.values });
    this.#show(reply.conflicts.length ? sent.edited : reply.values);
  }

  #adoptDraft() {
    const kept = this.#draft.read();
    if (kept) this.#show(kept.edited);
  }

  #show(values) {
    if (isSame(values, this.values)) return;
    this.values = values;
    this.#tell("replace");
  }

  #later() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.sync(), SAVE_AFTER_MS);
  }

  #tell(what) {
    this.dispatchEvent(new Event(what));
  }
}
