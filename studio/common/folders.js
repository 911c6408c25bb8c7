// Choosing a folder, or files, of this computer by their paths.

import { get } from "./api.js";
import { ask } from "./dialogs.js";
import { button, callout, el, fill } from "./dom.js";

/** The values of a list's ticked boxes or, if there is none, the folder. */
export function tickedOr(list, folder) {
  const ticked = [...list.querySelectorAll(":checked")].map((box) => box.value);
  return ticked.length ? ticked : [folder];
}

/** Resolves to a folder's path, or to null. With `files`, it resolves to the ticked files, or else the folder, in a list. */
export function choosePath(title, { start = "", files = false, yes = "Choose" } = {}) {
  const typed = el("input", { "aria-label": "Folder", spellcheck: false });
  const places = el("div", { class: "row" });
  const list = el("div", { class: "folder-list" });
  let shownPath = "";

  function entry(one) {
    if (!one.is_folder) {
      return el("label", { class: "check" }, el("input", { type: "checkbox", value: one.path }), one.name);
    }
    const tag = one.is_study && el("span", { class: "tag" }, "study");
    return button([one.name, tag], () => show(one.path, true), { class: "plain folder" });
  }

  async function show(path, takesFocus = false) {
    try {
      const listing = await get("../common/folder", { path, files });
      shownPath = listing.path;
      typed.value = listing.path;
      const up = button("↑ Up", () => show(listing.parent, true), {
        class: "small",
        disabled: !listing.parent,
      });
      const usual = listing.places.map((one) =>
        button(one.name, () => show(one.path, true), { class: "small" }),
      );
      fill(places, up, usual);
      let note = "";
      if (listing.is_cut) note = "There are more. Type the path to reach them.";
      else if (!listing.entries.length) note = "Nothing to choose in here.";
      fill(list, listing.entries.map(entry), el("p", { class: "soft" }, note));
      if (takesFocus) (list.querySelector("button, input") ?? typed).focus();
    } catch (error) {
      fill(list, callout("problem", error.message));
      if (!shownPath && path) show("");
    }
  }

  typed.onkeydown = (event) => {
    if (event.key !== "Enter" || typed.value === shownPath) return;
    event.preventDefault();
    show(typed.value);
  };
  const submit = () => (files ? tickedOr(list, typed.value) : typed.value);
  show(start);
  return ask({ title, body: [typed, places, list], yes, submit });
}

/** A field for a folder's path, with a button to browse. */
export function folderInput(input, title) {
  async function browse() {
    const path = await choosePath(title, { start: input.value });
    if (!path) return;
    input.value = path;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return el("span", { class: "joined" }, input, button("Browse…", browse));
}
