// Each typed answer with the brands that it was coded as, which a click overrules.

import { guarded } from "../common/dialogs.js";
import { button, el, emptyState, fill, headingRow } from "../common/dom.js";
import { card, choices } from "./parts.js";

const DOUBTS = {
  near: "is spelt nearly as",
  ambiguous: "is as near to another brand as to",
  "ordinary word": "is an ordinary word, near to",
};
let showsAll = null;

function remark({ brand, words, match, corrected }) {
  if (corrected) return `${brand} was overruled.`;
  return match in DOUBTS && `“${words}” ${DOUBTS[match]} ${brand}.`;
}

function isDoubtful({ answer, brands }) {
  const namesNoBrand = answer.trim() !== "" && !brands.some((one) => one.match);
  return namesNoBrand || brands.some((one) => one.corrected || one.match in DOUBTS);
}

export function recallView(page, { answers }) {
  const doubtful = answers.filter(isDoubtful);
  const hasSeveral = new Set(answers.map((one) => `${one.question} ${one.stimulus}`)).size > 1;
  const section = card(null);
  showsAll ??= !doubtful.length;

  function brand(one) {
    const overrule = guarded(() => page.act("recall", { coding: one.coding, recalled: !one.recalled }));
    const properties = {
      class: "small brand",
      "aria-pressed": String(Boolean(one.recalled)),
      "data-key": JSON.stringify(one.coding),
    };
    return button(one.brand, overrule, properties);
  }

  function line(one) {
    const who = el(
      "th",
      { scope: "row" },
      one.participant,
      hasSeveral && el("small", {}, [one.question, one.stimulus].filter(Boolean).join(", ")),
    );
    const typed = el(
      "td",
      {},
      one.answer || el("span", { class: "soft" }, "No answer"),
      el("small", {}, one.brands.map(remark).filter(Boolean).join(" ")),
    );
    return el("tr", {}, who, typed, el("td", {}, el("div", { class: "brands" }, one.brands.map(brand))));
  }

  function choose(value) {
    showsAll = value;
    draw();
    section.querySelector("[aria-pressed=true]").focus();
  }

  function draw() {
    const shown = showsAll ? answers : doubtful;
    const sets = choices(
      "Answers",
      [
        [false, `Worth a look (${doubtful.length})`],
        [true, `All (${answers.length})`],
      ],
      showsAll,
      choose,
    );
    const head = headingRow(["Participant", "What they typed", "Counted as"]);
    const table = el(
      "div",
      { class: "scrolls" },
      el("table", { class: "recall" }, el("thead", {}, head), el("tbody", {}, shown.map(line))),
    );
    const help = el(
      "small",
      {},
      "A blue brand counts as recalled. Click one to overrule it, and again to undo that.",
    );
    fill(
      section,
      el("div", { class: "row spread" }, sets, help),
      shown.length ? table : emptyState("Nothing in doubt", "Every brand that was found was spelt exactly."),
    );
  }

  draw();
  return section;
}
