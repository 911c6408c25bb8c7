// Importing other programs' recordings: the form, and what was and was not matched.

import { post } from "../common/api.js";
import { guarded, problemCallout } from "../common/dialogs.js";
import { button, callout, counted, el, field, fill, select, table } from "../common/dom.js";
import { keepTyped } from "../common/drafts.js";
import { choosePath, folderInput } from "../common/folders.js";
import { followJob, runningJob } from "../common/jobs.js";
import { typedNumber } from "../common/numbers.js";

// By the name of the argument, so that a refusal can point to its field.
const FURTHER = {
  screen_px: ["Screen size in pixels", "Such as 1920 x 1080. Needed only if the files do not say."],
  screen_mm: ["Screen size in millimetres", "Such as 527 x 296."],
  distance_mm: ["Distance from the eyes (mm)", "Such as 650."],
  onset_pattern: [
    "The message at an onset",
    "For files with plain messages or markers, such as SHOW {stimulus} *",
  ],
  offset_pattern: ["The message at an offset", "If there is one."],
  onsets: ["A table of onsets", "The path of a table with stimulus, onset_s and offset_s."],
  columns: ["A column mapping", "The path of one, for a table of another layout."],
};

const PLACEMENTS = [
  ["", "As the files say"],
  ["fit", "As large as fits"],
  ["actual", "Pixel for pixel"],
];
const NOTHING_MATCHED =
  "No result can be given yet. Give the folder of stimuli or, under “If the files do not say”, the message at an onset. Then import again.";

function numbers(name, text, count) {
  const found = text.split(/[x×*]/i).map((part) => typedNumber(part.trim()));
  if (found.length !== count || found.some((one) => typeof one !== "number")) {
    const [title, example] = FURTHER[name];
    throw new Error(`${title}: '${text}' was not understood. ${example}`);
  }
  return count === 1 ? found[0] : found;
}

function typedValue(name, text) {
  if (name.startsWith("screen")) return numbers(name, text, 2);
  return name === "distance_mm" ? numbers(name, text, 1) : text;
}

function outcomeCard(outcome, open) {
  const { recordings, stimuli, folder } = outcome;
  const matched = stimuli.filter((one) => one.stimulus);
  const unmatched = stimuli.filter((one) => !one.stimulus).map((one) => `${one.name}: ${one.reason}.`);
  const part = (kind, heading, lines) =>
    lines.length > 0 && callout(kind, el("b", {}, heading), `\n${lines.join("\n")}`);
  const rows = recordings.map(({ participant, signals, showings, matched: found, status }) => [
    participant,
    signals.program,
    `${signals.rate_hz.toFixed(0)} Hz`,
    `${signals.duration_s.toFixed(0)} s`,
    `${(100 * signals.lost_share).toFixed(0)}%`,
    `${found} of ${showings}`,
    status,
  ]);
  const onward = (words, at, className) =>
    button(
      words,
      guarded(() => open(folder, at)),
      { class: className },
    );
  const next = el(
    "div",
    { class: "row" },
    onward("Mark regions", "regions", "primary"),
    onward("See the results", "results"),
  );
  return el(
    "div",
    { class: "card stack" },
    el(
      "h2",
      {},
      `${counted(recordings.length, "recording")}, and ${counted(matched.length, "stimulus", "stimuli")} matched`,
    ),
    matched.length ? next : callout("warning", NOTHING_MATCHED),
    part("problem", "Not imported", outcome.failures),
    part("warning", "Not matched, and so in no result", unmatched),
    table(["Participant", "Program", "Rate", "Length", "Lost", "Showings matched", ""], rows),
    part("info", "Screen", outcome.screens),
    part("info", "Notes", outcome.notes),
    part("info", "Passed over", outcome.passed_over),
  );
}

export function importPage(parent, recent, open) {
  const drafts = [];
  function kept(name, input = el("input", { spellcheck: false })) {
    drafts.push(keepTyped(input, `import ${name}`));
    return input;
  }
  const files = kept("files", el("textarea", { rows: 2, required: true, spellcheck: false }));
  const stimuli = kept("stimuli");
  const title = kept("title", el("input", { maxLength: 200 }));
  const where = kept("parent", el("input", { value: parent, spellcheck: false }));
  const further = Object.fromEntries(Object.keys(FURTHER).map((name) => [name, kept(name)]));
  const placement = kept("placement", select(PLACEMENTS, ""));
  const replace = el("input", { type: "checkbox" });
  const into = select([["", "A new study"], ...recent.map((one) => [one.folder, one.title])], "");
  const newStudy = el(
    "div",
    { class: "pair" },
    field("Title", title),
    field("Keep it in", folderInput(where, "Where to keep the study")),
  );
  into.onchange = () => (newStudy.hidden = into.value !== "");

  async function browse() {
    const paths = await choosePath("Tick recordings, or none for the whole folder", {
      files: true,
      start: files.value.split("\n")[0],
    });
    if (!paths) return;
    files.value = paths.join("\n");
    files.dispatchEvent(new Event("input"));
  }
  const fields = Object.entries(FURTHER).map(([name, [words, help]]) => field(words, further[name], help));
  const replacing = el(
    "label",
    { class: "check" },
    replace,
    "Change the onsets, places and geometry of recordings that were imported before",
  );
  const pairs = el("div", { class: "pair" }, fields, field("Size of the stimuli", placement));
  const summary = el("summary", {}, "If the files do not say");
  const details = el("details", {}, summary, el("div", { class: "stack" }, pairs, replacing));
  const result = el("div", { class: "stack" });

  function pointTo(names = []) {
    const inputs = { ...further, placement, replace };
    for (const [name, input] of Object.entries(inputs)) {
      input.setAttribute("aria-invalid", names.includes(name));
    }
    if (names.some((name) => name in inputs)) details.open = true;
  }
  function openImported(folder, at) {
    for (const typed of drafts) typed.clear();
    return open(folder, at);
  }
  async function follow(start) {
    try {
      const outcome = await followJob(await start(), result);
      // Another go, with what was missing, extends this study.
      if (![...into.options].some((option) => option.value === outcome.folder)) {
        into.append(el("option", { value: outcome.folder }, title.value));
      }
      into.value = outcome.folder;
      into.onchange();
      const differs = outcome.recordings.some((one) => one.status === "differs");
      pointTo(differs ? [...outcome.remedies, "replace"] : outcome.remedies);
      fill(result, outcomeCard(outcome, openImported));
    } catch (error) {
      pointTo(error.arguments);
      fill(result, problemCallout(error));
    }
    result.scrollIntoView({ block: "nearest" });
  }
  function start() {
    const given = Object.entries(further).filter(([, input]) => input.value.trim());
    const form = {
      ...Object.fromEntries(given.map(([name, input]) => [name, typedValue(name, input.value.trim())])),
      files: files.value.split("\n").filter((line) => line.trim()),
      stimuli: stimuli.value,
      placement: placement.value || null,
      replace: replace.checked,
    };
    return post("import", { form, title: title.value, parent: where.value, into: into.value });
  }
  runningJob("import").then((job) => job && follow(() => job));

  files.className = "grow";
  const form = el(
    "form",
    { class: "card stack", onsubmit: guarded(() => follow(start)) },
    field(
      "Recordings",
      el("span", { class: "joined" }, files, button("Browse…", browse)),
      "Exported files or their folder, one to a line. They are only read.",
    ),
    field(
      "Stimuli",
      folderInput(stimuli, "The folder of pictures and videos"),
      "The folder of the pictures and videos that were shown. They are matched by name.",
    ),
    field("Import into", into),
    newStudy,
    details,
    el(
      "div",
      { class: "row end" },
      el("a", { class: "button", href: "./" }, "Back"),
      el("button", { class: "primary" }, "Import"),
    ),
  );
  return [el("h1", {}, "Import recordings"), form, result];
}
