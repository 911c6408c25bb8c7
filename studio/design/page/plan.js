// How many people the study needs.

import { post } from "../common/api.js";
import { guarded, problemCallout } from "../common/dialogs.js";
import { capitalised, counted, el, field, fill, select, table, titled } from "../common/dom.js";
import { live } from "../common/forms/plain.js";
import { asList } from "../common/forms/setting.js";
import { followJob } from "../common/jobs.js";
import { typedNumber } from "../common/numbers.js";
import { known } from "./hints.js";

const TYPED = {
  difference: [
    "Smallest difference that matters",
    "In the measure's unit, or in points of a share. Leave it empty for a small, a medium and a large one.",
  ],
  sd: ["Standard deviation", "How much people differ, if you know."],
  share: ["Or a share (%)", "For a measure such as recall: its share in the lower group."],
};
const POWERS = [
  [0.8, "80%"],
  [0.9, "90%"],
  [0.95, "95%"],
];
const HEADINGS = ["Measure", "Compared by", "Difference", "In each group", "People", "Based on"];

const rounded = (value) => String(Number(value.toPrecision(3)));

function numberIn(name, input) {
  const text = input.value.trim();
  if (!text) return null;
  const number = typedNumber(text);
  if (typeof number !== "number") throw new Error(`${TYPED[name][0]}: type a number, such as 2.5.`);
  return number;
}

/** The primary measures or, if the study names none, all. */
function measuresOf(values) {
  const primary = asList(values.results?.primary);
  return Object.entries(known.measures).filter(([name]) => !primary.length || primary.includes(name));
}

function resultCard(plans) {
  const rows = plans.map(({ measure, about, by, difference, share, per_group, people, basis }) => [
    [known.measures[measure] ?? capitalised(measure), " ", el("small", {}, about)],
    by,
    share === null ? rounded(difference) : `${rounded(100 * difference)} points`,
    String(per_group),
    el("b", {}, String(people)),
    basis,
  ]);
  const note =
    "This many people must finish. Invite more, for those who are screened out or do not come. " +
    `It allows for ${counted(plans[0].tests, "primary test")}: fewer primary measures, under Results, need fewer people.`;
  return el("div", { class: "card stack" }, table(HEADINGS, rows), el("small", {}, note));
}

export function planPage(store) {
  const measure = el("select");
  function offerMeasures(measures) {
    const options = [["", "Any primary measure"], ...measures].map(([value, title]) =>
      el("option", { value }, title),
    );
    fill(measure, options);
  }
  live(measure, () => measuresOf(store.values), offerMeasures);
  const inputs = Object.keys(TYPED).map((name) => [name, el("input", { inputMode: "decimal" })]);
  const power = select(POWERS, POWERS[0][0]);
  const result = el("div");

  async function work() {
    try {
      const numbers = Object.fromEntries(inputs.map(([name, input]) => [name, numberIn(name, input)]));
      const expected = { ...numbers, measure: measure.value, power: Number(power.value) };
      const job = await post("plan", { values: store.values, expected });
      fill(result, resultCard(await followJob(job, result)));
    } catch (error) {
      fill(result, problemCallout(error));
    }
    result.scrollIntoView({ block: "nearest" });
  }

  const fields = [
    field("Measure", measure),
    inputs.map(([name, input]) => field(TYPED[name][0], input, TYPED[name][1])),
    field("Chance of finding it", power, "The power of the test."),
  ];
  const form = el(
    "form",
    { class: "card stack", onsubmit: guarded(work), oninput: () => fill(result) },
    el("div", { class: "expectations" }, fields),
    el("div", { class: "row end" }, el("button", { class: "primary" }, "Work it out")),
  );
  const about =
    "Without a standard deviation or a share, the people so far serve as a pilot, once there are six.";
  return [titled("How many people", about), form, result];
}
