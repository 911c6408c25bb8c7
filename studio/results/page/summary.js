// The findings first, then what bears on them and who took part.

import { callout, el } from "../common/dom.js";
import { barChart, card, peopleNote, picture, sentences } from "./parts.js";

export function summaryView(page, content) {
  const noVerdict = page.shown.people
    ? `${content.why_no_answer} Each ad's scorecard has its figures.`
    : "Everyone is left out. Take someone back under People.";
  return [
    content.answers.length ? content.answers.map((one) => answer(page, one)) : callout("info", noVerdict),
    sentences("Also tested", content.also),
    sentences("Further findings", content.further),
    sentences("To bear in mind", content.cautions),
    sentences("Left out", content.problems),
    content.breakdowns.length > 0 &&
      card("Who took part", el("div", { class: "tiles" }, content.breakdowns.map(breakdown))),
    content.asked.length > 0 &&
      card("Questions asked once", el("div", { class: "questions" }, content.asked.map(question))),
  ];
}

function answer(page, { verdict, title, chart, views, lower_is_better }) {
  const terms = Object.entries({
    "How sure": verdict.evidence,
    Why: verdict.why,
    "For whom": verdict.for_whom,
  }).filter(([, text]) => text);
  const tag = verdict.is_reliable && el("div", {}, el("span", { class: "tag ok" }, "Reliable difference"));
  const note = `Thin lines are 95% intervals.${lower_is_better ? " Lower is better." : ""}`;
  const words = el(
    "dl",
    {},
    terms.map(([term, text]) => [el("dt", {}, term), el("dd", {}, text)]),
  );
  const figures = el(
    "div",
    { class: "stack" },
    el("h3", {}, title),
    barChart(chart, { withPeople: true }),
    el("small", {}, note),
    words,
  );
  const pictures =
    views.length > 0 &&
    el(
      "div",
      { class: "pictures" },
      views.map((view) => pictured(page, view)),
    );
  const parts = [tag, el("h2", {}, verdict.headline), el("div", { class: "beside" }, figures, pictures)];
  return el("section", { class: `card stack verdict${verdict.is_reliable ? " reliable" : ""}` }, parts);
}

function pictured(page, view) {
  const [everyone] = view.maps;
  return picture(page, view, everyone ? "heat-map" : "regions", [
    view.caption,
    everyone && peopleNote(everyone[1], view.gaze_note),
  ]);
}

function breakdown([title, counts]) {
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const rows = counts.map(([name, count]) =>
    el(
      "div",
      { class: "count", style: `--share: ${(100 * count) / total}%` },
      el("span", {}, name),
      el("b", {}, String(count)),
    ),
  );
  return el("div", {}, el("h3", {}, title), rows);
}

function question({ title, note, chart }) {
  return el(
    "div",
    {},
    el("h3", {}, title),
    el("p", {}, el("small", {}, note)),
    chart.bars.length > 0 && barChart(chart),
  );
}
