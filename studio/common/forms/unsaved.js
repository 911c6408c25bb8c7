// Sessions and checks use the settings files, so work that a form still holds back must not go unnoticed.

import { ask } from "../dialogs.js";
import { callout, el } from "../dom.js";
import { draft, draftNames } from "../drafts.js";

export const articleName = (file) =>
  file
    .split("/")
    .at(-1)
    .replace(/\.toml$/, "");
export const isUnsaved = (file) => draft(file).read() !== null;

function noteOn(file) {
  const page = file === "rig.toml" ? "Room" : "Design";
  const what =
    { "rig.toml": "the room", "study.toml": "the study" }[file] ?? `the article ${articleName(file)}`;
  const link = el("a", { href: `../${page.toLowerCase()}/` }, `Go to ${page}`);
  return callout("warning", `Changes to ${what} are not saved yet, so nobody gets them. `, link);
}

/** A sentence for each file that has some, with a link to its page. */
export function unsavedNotes() {
  const files = draftNames().filter((name) => name.endsWith(".toml"));
  return files.sort().map(noteOn);
}

/** Resolves to whether to go on with what was last saved. */
export async function mayLeaveUnsaved() {
  const notes = unsavedNotes();
  if (!notes.length) return true;
  const question = {
    title: "Start without your changes?",
    body: notes,
    yes: "Start without them",
    danger: true,
  };
  return Boolean(await ask(question));
}
