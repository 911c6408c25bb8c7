// Who has taken part, and how full the conditions and quotas are.

import { post, withQuery } from "../common/api.js";
import { ask, guarded, notify } from "../common/dialogs.js";
import { button, byId, callout, counted, el, emptyState, field, table } from "../common/dom.js";
import { keepTyped } from "../common/drafts.js";
import { folderInput } from "../common/folders.js";
import { followJob } from "../common/jobs.js";
import { rename, showQuality, tell, withdraw } from "./person.js";
import { fillQuality } from "./quality.js";
import { resume } from "./session.js";

const STATUSES = {
  complete: ["ok", "Finished"],
  unfinished: ["warning", "Unfinished"],
  screened_out: ["", "Screened out"],
  imported: ["info", "Imported"],
};

function bars(title, rows) {
  const bar = (share) =>
    el("div", { class: "track" }, el("div", { style: `width: ${Math.min(100 * share, 100)}%` }));
  const cells = rows.map(([name, share, words]) => [
    el("span", { class: "clipped", title: name }, name),
    bar(share),
    el("b", {}, words),
  ]);
  return el("div", { class: "fill" }, el("h3", {}, title), cells);
}

function summaryCard({ people, cells, quotas }) {
  const figures = Object.entries(STATUSES).map(([status, [, words]]) => {
    const count = people.filter((one) => one.status === status).length;
    const isShown = count > 0 || status === "complete";
    return isShown && el("div", {}, el("b", {}, String(count)), el("small", {}, words));
  });
  const fullest = Math.max(...Object.values(cells), 1);
  const conditions = Object.entries(cells).map(([name, count]) => [name, count / fullest, String(count)]);
  const places = quotas.map(({ question, answer, people: count, most }) => [
    `${question}: ${answer}`,
    most ? count / most : 1,
    `${count} of ${most}`,
  ]);
  const fills = el(
    "div",
    { class: "starts" },
    conditions.length > 1 && bars("Conditions", conditions),
    places.length > 0 && bars("Quotas", places),
  );
  return el("div", { class: "card stack" }, el("div", { class: "counts" }, figures), fills);
}

async function more(participant, page) {
  const choices = [
    ["Change the ID", "After a slip of the finger.", rename],
    [
      "Leave out of the results",
      "Or bring them back. Their data is kept.",
      () => location.assign(withQuery("../results/", { view: "people", simulated: page.simulated })),
    ],
    // A withdrawal goes by the ID, which a real person may have too.
    !page.simulated && ["Withdraw", "Delete their data, as when they take their consent back.", withdraw],
  ];
  let chosen;
  const buttons = choices.filter(Boolean).map(([words, about, work]) => {
    return el(
      "button",
      { class: "more", onclick: () => (chosen = work) },
      el("b", {}, words),
      el("small", {}, about),
    );
  });
  if (await ask({ title: participant, body: buttons, yes: null })) await chosen(participant, page);
}

function peopleTable({ people, rig }, page) {
  const hasConditions = people.some((one) => one.condition);
  const newestFirst = people
    .toReversed()
    .toSorted((one, other) => (other.started_s ?? 0) - (one.started_s ?? 0));
  const qualities = new Map(people.map((one) => [one.participant, el("span")]));
  const rows = newestFirst.map(({ participant, status, condition, started_s, room, note }) => {
    const [tone, words] = STATUSES[status];
    const action = (text, work, label = `${text}: ${participant}`) =>
      button(text, guarded(work), { class: "small plain", disabled: page.isRunning, "aria-label": label });
    const asBefore = {
      dry_run: page.simulated && (!rig.is_simulated || participant.startsWith("rehearsal_")),
    };
    const canResume = status === "unfinished" && (page.simulated || !rig.is_simulated);
    return [
      participant,
      [el("span", { class: `tag ${tone}` }, words), note && el("small", {}, note)],
      ...(hasConditions ? [condition] : []),
      [
        started_s
          ? new Date(1000 * started_s).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })
          : "",
        room && el("small", {}, room),
      ],
      qualities.get(participant),
      [
        canResume && action("Resume…", () => resume(participant, asBefore, page)),
        status !== "screened_out" && action("Quality", () => showQuality(participant, page.simulated, page)),
        action("More…", () => more(participant, page)),
      ],
    ];
  });
  if (!page.isRunning) fillQuality(qualities, page.simulated);
  return el(
    "div",
    { class: "card people" },
    table(["ID", "Status", ...(hasConditions ? ["Condition"] : []), "Started", "Gaze and heart", ""], rows),
  );
}

async function merge(page) {
  const other = el("input", { required: true, spellcheck: false });
  keepTyped(other, "merge");
  const accept = el("input", { type: "checkbox" });
  const accepting = el("label", { class: "check", hidden: true }, accept, "Merge all the same");
  const progress = el("div");
  other.addEventListener("input", () => {
    accept.checked = false;
    accepting.hidden = true;
  });
  async function submit() {
    try {
      return await followJob(
        await post("merge", { other: other.value, accept_changes: accept.checked }),
        progress,
      );
    } catch (error) {
      accepting.hidden = !error.arguments?.includes("accept_changes");
      throw error;
    }
  }
  const body = [
    field(
      "The other room's copy of this study",
      folderInput(other, "The other room's study folder"),
      "It is only read. You can merge it again later.",
    ),
    accepting,
    progress,
  ];
  const sentences = await ask({ title: "Merge another room", body, yes: "Merge", submit });
  await page.load();
  if (sentences) await tell("Merged", sentences);
}

async function clearRehearsals({ people }, page) {
  const progress = el("div");
  const what =
    `This deletes ${counted(people.length, "rehearsal")} for good, and the results made from rehearsals. ` +
    "That includes anyone who was run while a device was simulated.";
  const body = [
    el("p", {}, what),
    el("p", {}, "Real data stays, and so do the slides, workbooks and films that you saved."),
    progress,
  ];
  const submit = async () => followJob(await post("clear-rehearsals"), progress);
  const sentences = await ask({
    title: "Clear the rehearsals?",
    body,
    yes: "Delete them",
    danger: true,
    submit,
  });
  await page.load();
  await page.look();
  if (sentences) notify(sentences.join(" "));
}

export function peopleView(standing, page) {
  const tool = (words, work) => button(words, guarded(work), { disabled: page.isRunning });
  async function runJob(route, title) {
    const sentences = await followJob(await post(route), page.progress);
    await page.load();
    await tell(title, sentences);
  }
  function side(words, simulated) {
    const id = `side-${simulated}`;
    async function show() {
      await page.showSide(simulated);
      byId(id)?.focus();
    }
    return button(words, guarded(show), { id, "aria-pressed": simulated === page.simulated });
  }
  const canClear = page.simulated && standing.people.length > 0;
  const tools = [
    canClear && tool("Clear the rehearsals…", () => clearRehearsals(standing, page)),
    tool("Merge another room…", () => merge(page)),
    standing.rig.backup && tool("Back up now", () => runJob("back-up", "Backup")),
  ];
  const crash = el(
    "div",
    { class: "row spread" },
    "A session is running elsewhere, or was cut off. What it recorded can be recovered.",
    tool("Recover", () => runJob("recover", "Recovery")),
  );
  const nobody = page.simulated
    ? emptyState("No rehearsal yet", "Whole rehearsals and simulated people are listed here.")
    : emptyState("Nobody has taken part yet", "People are listed here as you run them.");
  const sides = el("div", { class: "row" }, side("People", false), side("Rehearsals", true));
  return [
    el("div", { class: "row spread" }, sides, el("div", { class: "row" }, tools)),
    standing.has_journals && !page.isRunning && callout("warning", crash),
    standing.problems.map((text) => callout("problem", text)),
    (standing.people.length > 0 || standing.quotas.length > 0) && summaryCard(standing),
    standing.people.length ? peopleTable(standing, page) : el("div", { class: "card" }, nobody),
  ];
}
