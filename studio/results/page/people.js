// Everyone's quality, what the rules left out, and excluding a person.

import { ask, guarded, notify } from "../common/dialogs.js";
import { button, callout, counted, el, field, fill } from "../common/dom.js";
import { keepTyped } from "../common/drafts.js";
import { card, choices, controlWithKey, sentences } from "./parts.js";

const UNFINISHED = { aborted: "ended early", recovered: "cut off" };
const kept = { search: "", isNotableOnly: false };

export function peopleView(page, { columns, people, problems, notes }) {
  const isNotable = (person) => person.left_out.length > 0 || person.status !== "complete" || person.notes;
  const search = el("input", {
    type: "search",
    placeholder: "Find an ID",
    "aria-label": "Find an ID",
    value: kept.search,
    "data-key": "search",
  });
  const body = el("tbody");
  const sets = el("div");

  function choose(isNotableOnly) {
    kept.isNotableOnly = isNotableOnly;
    draw();
    sets.querySelector("[aria-pressed=true]").focus();
  }

  function draw() {
    kept.search = search.value;
    const isFound = (person) => person.participant.toLowerCase().includes(kept.search.trim().toLowerCase());
    const shown = people.filter((person) => isFound(person) && (!kept.isNotableOnly || isNotable(person)));
    const nobody = el(
      "tr",
      {},
      el("td", { class: "soft", colSpan: columns.length + 3 }, "Nobody fits this choice."),
    );
    const options = [
      [false, `Everyone (${people.length})`],
      [true, `Worth a look (${people.filter(isNotable).length})`],
    ];
    fill(sets, choices("Show", options, kept.isNotableOnly, choose));
    fill(body, shown.length ? shown.map((person) => line(page, columns, person)) : nobody);
  }

  search.oninput = draw;
  draw();
  const figures = columns.map(({ title }) => el("th", { scope: "col", class: "number" }, title));
  const head = el(
    "tr",
    {},
    el("th", { scope: "col" }, "Participant"),
    figures,
    el("th", { scope: "col" }, "In the results"),
    el("td"),
  );
  const table = el(
    "div",
    { class: "scrolls" },
    el("table", { class: "people" }, el("thead", {}, head), body),
  );
  const note =
    "Figures are over each person's completed trials. Red ones are beyond the study's limit for a trial.";
  return [
    notes.map((text) => callout("warning", text)),
    card(null, el("div", { class: "row spread" }, sets, search), table, el("small", {}, note)),
    sentences("Left out", problems),
  ];
}

function line(page, columns, person) {
  const { participant } = person;
  const isExcluded = person.excluded_for != null;
  const figures = person.figures.map((value, at) => {
    const isBeyond = columns[at].limit != null && value > columns[at].limit;
    return el(
      "td",
      { class: isBeyond ? "number beyond" : "number" },
      value?.toFixed(columns[at].title.includes("°") ? 2 : 0),
    );
  });
  const link = (text, name) =>
    el("a", { href: page.link(name, { participant }), "aria-label": `${text} of ${participant}` }, text);
  const verb = isExcluded ? "Take back" : "Exclude";
  const toggle = isExcluded ? takeBack : exclude;
  const properties = {
    class: "small",
    "aria-label": `${verb} ${participant}`,
    "data-key": `decide ${participant}`,
  };
  const decide = button(
    verb,
    guarded(() => toggle(page, person)),
    properties,
  );
  const actions = el(
    "div",
    { class: "actions" },
    link("Replay", "replay"),
    person.has_heart && link("Heartbeats", "heartbeats"),
    decide,
  );
  const name = el(
    "th",
    { scope: "row" },
    participant,
    el("small", { class: "clipped", title: person.level }, person.level),
  );
  return el(
    "tr",
    { class: isExcluded ? "excluded" : null },
    name,
    figures,
    el("td", {}, standing(person)),
    el("td", {}, actions),
  );
}

function shareTag(left_out, has_data) {
  if (!left_out.length) return el("span", { class: "tag ok" }, "in full");
  if (!has_data) return el("span", { class: "tag problem" }, "no usable data");
  return el("span", { class: "tag warning" }, "in part");
}

function standing({ left_out, has_data, status, notes }) {
  const whole = left_out.find((one) => one.is_whole);
  if (whole) return [el("span", { class: "tag problem" }, "excluded"), el("small", {}, whole.reason)];
  return [
    shareTag(left_out, has_data),
    status !== "complete" && [" ", el("span", { class: "tag" }, UNFINISHED[status] ?? status)],
    left_out.map((one) =>
      el("small", {}, `Without the ${one.of} of ${counted(one.trials, "trial")}: ${one.reason}`),
    ),
    notes && el("small", {}, `Note: ${notes}`),
  ];
}

async function exclude(page, { participant }) {
  const reason = el("textarea", { rows: 2, maxLength: 500, autofocus: true });
  const typed = keepTyped(reason, `exclude/${page.simulated}/${participant}`);
  const outcome = el(
    "p",
    {},
    "They are left out of every result. Their recording stays, and you can take them back.",
  );
  const body = [
    outcome,
    field(
      "Reason",
      reason,
      "The report prints it, the slides do not. Decide without looking at what it does to the findings.",
    ),
  ];
  const submit = () => page.act("exclude", { participant, reason: reason.value });
  if (!(await ask({ title: `Exclude ${participant}`, body, yes: "Exclude", submit }))) return;
  typed.clear();
  controlWithKey(`decide ${participant}`)?.focus();
}

async function takeBack(page, { participant, excluded_for }) {
  await page.act("include", { participant });
  const undo = button(
    "Undo",
    guarded(() => page.act("exclude", { participant, reason: excluded_for })),
    { class: "small" },
  );
  notify(`${participant} is in the results again.`, "ok", undo);
}
