// For pages that show either a study's people or its rehearsals, and never both at once.

import { button, el, emptyState } from "./dom.js";

/** `sides` says which have sessions. Unless the address names one, people come first. */
export function isSimulatedSide(query, sides) {
  const asked = query.get("simulated");
  if (asked) return ["true", "1"].includes(asked.toLowerCase());
  return !query.get("participant") && !sides.real && sides.simulated;
}

const openSide = (isSimulated) => location.assign(`?simulated=${isSimulated}`);

export function sideSwitch(isSimulated) {
  function choice(text, side) {
    const isShown = side === isSimulated;
    const open = () => {
      if (!isShown) openSide(side);
    };
    return button(text, open, { class: "small", style: "flex: auto", "aria-pressed": String(isShown) });
  }
  return el(
    "div",
    { class: "joined", role: "group", "aria-label": "Whose data" },
    choice("Real", false),
    choice("Rehearsal", true),
  );
}

export function rehearsalNotice() {
  const style = "padding: 2px 12px; border: 0; border-radius: 0; text-align: center";
  return el(
    "div",
    { id: "simulated", class: "callout warning", style },
    el("b", {}, "Rehearsal data."),
    " No person was recorded.",
  );
}

/** For a side without sessions. `then` says what the page shows once there is one. */
export function nobodyYet(isSimulated, sides, then) {
  const collect = el("a", { class: "button primary", href: "../collect/" }, "Go to Collect");
  const hasOther = isSimulated ? sides.real : sides.simulated;
  const other =
    hasOther && button(isSimulated ? "Show real data" : "Show rehearsal data", () => openSide(!isSimulated));
  return emptyState(
    isSimulated ? "There is no rehearsal yet" : "Nobody has been recorded yet",
    then,
    collect,
    other,
  );
}
