// Each typed answer with the brands that it was coded as, which a click overrules.

import { guarded } from "../common/dialogs.js";
import { button, el, emptyState, fill } from "../common/dom.js";
import { card, choices } from "./parts.js";

const DOUBTS = { near: "near spelling", ambiguous: "as near to another brand", "ordinary word": "an ordinary word" };
let showsAll = null;

export function recallView(page, { answers }) {
  const isDoubtful = ({ answer, brands }) => brands.some((one) => one.corrected || one.match in DOUBTS) || (answer.trim() && !brands.some((one) => one.match));
  const doubtful = answers.filter(isDoubtful);
  const hasSeveral = new Set(answers.map((one) => `${one.question} ${one.stimulus}`)).size > 1;
  const section = card(null);
  showsAll ??= !doubtful.length;

  function brand(one) {
    const overrule = guarded(() => page.act("recall", { coding: one.coding, recalled: !one.recalled }));
    const why = one.corrected ? "corrected by you" : one.match in DOUBTS && `“${one.words}”, ${DOUBTS[one.match]}`;
    const properties = { class: "small brand", "aria-pressed": String(Boolean(one.recalled)), "data-key": JSON.stringify(one.coding) };
    return el("span", {}, button(one.brand, overrule, properties), why && el("small", {}, why));
  }

  function line(one) {
    const who = el("th", { scope: "row" }, one.participant, hasSeveral && el("small", {}, [one.question, one.stimulus].filter(Boolean).join(", ")));
    return el("tr", {}, who, el("td", {}, one.answer || el("span", { class: "soft" }, "No answer")), el("td", {}, el("div", { class: "brands" }, one.brands.map(brand))));
  }

  function choose(value) {
    showsAll = value;
    draw();
    section.querySelector("[aria-pressed=true]").focus();
  }

  function draw() {
    const shown = showsAll ? answers : doubtful;
    const sets = choices("Answers", [[false, `Worth a look (${doubtful.length})`], [true, `All (${answers.length})`]], showsAll, choose);
    const head = el("tr", {}, ["Participant", "What they typed", "Counted as"].map((text) => el("th", { scope: "col" }, text)));
    const table = el("div", { class: "scrolls" }, el("table", { class: "recall" }, el("thead", {}, head), el("tbody", {}, shown.map(line))));
    const help = el("small", {}, "A blue brand counts as recalled. Click one to overrule it, and again to undo that.");
    fill(section, el("div", { class: "row spread" }, sets, help), shown.length ? table : emptyState("Nothing in doubt", "Every brand that was found was spelt exactly."));
  }

  draw();
  return section;
}
