// The note field. The session holds the open note, so it outlives a reload and can be typed in either window.

import { send } from "./link.js";

export const field = document.querySelector("input");
let edits = 0;
let editsTaken = 0;
let open = false;

export const noteIsOpen = () => open;

async function tell(kind) {
  edits++;
  const taken = await send(kind, field.value);
  editsTaken++;
  return taken;
}

export function openNote() {
  field.focus();
  if (open) return;
  open = true;
  tell("open");
}

// If the session refuses the note, its text stays in the field.
export async function saveNote() {
  if (!open) return;
  const text = field.value;
  const saving = tell("note");
  field.value = "";
  close();
  if (!(await saving)) field.value = text;
}

function close() {
  open = false;
  field.blur();
  send("focus");
}

// Call before asking for the session's draft. What it returns shows the answer, unless ours is newer.
export function expectDraft() {
  const settled = editsTaken;
  return (draft) => {
    if (edits !== settled) return;
    if (draft === null) {
      if (!open) return;
      field.value = "";
      close();
    } else {
      if (field.value !== draft) field.value = draft;
      open = true;
      field.focus();
    }
  };
}

field.addEventListener("mousedown", openNote);
field.addEventListener("input", () => {
  open = true;
  tell("draft");
});
