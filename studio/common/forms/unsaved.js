// Sessions and checks use the settings files, so work that a form still holds back must not go unnoticed.

import { ask } from "../dialogs.js";
import { callout, el } from "../dom.js";
import { draft, draftNames } from "../drafts.js";

export const isUnsaved = (file) => draft(file).read() !== null;

/** A sentence for each file that has some, with a link to its page. */
export function unsavedNotes() {
  return draftNames().filter((name) => name.endsWith(".toml")).sort().map((file) => {
    const page = file === "rig.toml" ? "Room" : "Design";
    const what = file.includes("/") ? `the article ${file.split("/").at(-1).replace(/\.toml$/, "")}` : `the ${page === "Room" ? "room" : "study"}`;
    return callout("warning", `Changes to ${what} are not saved yet, so nobody gets them. `, el("a", { href: `../${page.toLowerCase()}/` }, `Go to ${page}`));
  });
}

/** Resolves to whether to go on with what was last saved. */
export async function mayLeaveUnsaved() {
  const notes = unsavedNotes();
  return !notes.length || Boolean(await ask({ title: "Start without your changes?", body: notes, yes: "Start without them", danger: true }));
}
