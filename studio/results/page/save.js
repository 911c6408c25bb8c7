// Saving the report, the workbook, slides, a film or BIDS, and the files that have been saved.

import { get, post } from "../common/api.js";
import { ask, guarded, notify, problemCallout } from "../common/dialogs.js";
import { button, el, field, fill, select } from "../common/dom.js";
import { followJob, runningJob } from "../common/jobs.js";

const KINDS = {
  report: [
    "Report",
    "Every finding, figure and method on one page, with the tables as CSV and the maps as pictures.",
    "Save the report",
  ],
  slides: [
    "Slides",
    "A PowerPoint deck with editable charts: the answer, comparisons and scorecards.",
    "Save slides",
  ],
  workbook: [
    "Workbook",
    "For Excel and SPSS: a row for each person, a codebook, and the results.",
    "Save the workbook",
  ],
  film: ["Film", "An MP4 of gaze over one stimulus, of everyone or of one person.", "Save a film…"],
  bids: [
    "BIDS dataset",
    "The recordings in the open standard that archives and journals ask for.",
    "Save as BIDS",
  ],
};
// By job. They outlive the view, so that a job's progress and its failure are there on coming back.
const tiles = new Map();

export function saveView(page, content) {
  const own = Object.keys(KINDS).map((kind) => {
    const name = `results-${kind}-${page.simulated ? "simulated" : "real"}`;
    if (!tiles.has(name)) tiles.set(name, tile(kind, name, page.simulated));
    return Object.assign(tiles.get(name), { content });
  });
  listFiles(page.simulated);
  return own.map((one) => one.node);
}

async function listFiles(simulated) {
  const files = await get("saved", { simulated });
  for (const one of tiles.values()) {
    if (one.simulated === simulated) {
      fill(one.files, files.filter((file) => file.kind === one.kind).map(fileLine));
    }
  }
}

function tile(kind, name, simulated) {
  const [title, text, verb] = KINDS[kind];
  const work = el("div");
  const files = el("div", { class: "files" });
  const own = { kind, simulated, files, content: null, node: null };

  async function follow(job) {
    try {
      for (const note of await followJob(job, work)) notify(note, "warning");
      notify(`${title}: saved.`);
    } catch (error) {
      fill(work, problemCallout(error));
    }
    await listFiles(simulated);
  }

  async function save() {
    const film = kind === "film" ? await chooseFilm(own.content) : undefined;
    if (film !== null) await follow(await post("save", { kind, simulated, film }));
  }

  runningJob(name).then((job) => job && follow(job));
  const start = button(verb, guarded(save), {
    class: kind === "report" ? "primary" : null,
    "data-key": name,
  });
  const top = el(
    "div",
    { class: "row" },
    el("div", { class: "grow" }, el("h2", {}, title), el("p", { class: "soft" }, text)),
    start,
  );
  own.node = el("section", { class: "card stack", "aria-label": title }, top, work, files);
  return own;
}

function fileLine({ kind, name, path, saved_s, is_up_to_date, may_hold_withdrawn }) {
  const href = `files/${path.split("/").map(encodeURIComponent).join("/")}`;
  const when = new Date(1000 * saved_s).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const age = el(
    "span",
    { class: is_up_to_date ? "tag ok" : "tag warning" },
    is_up_to_date ? "up to date" : "may be out of date",
  );
  const open =
    ["report", "film"].includes(kind) && el("a", { class: "button small", href, target: "_blank" }, "Open");
  const download = kind !== "bids" && el("a", { class: "button small", href, download: name }, "Download");
  const reveal = button(
    "Show in folder",
    guarded(() => post("reveal", { path })),
    { class: "small" },
  );
  return el(
    "div",
    { class: "row" },
    el("span", { class: "grow clipped", title: path }, el("b", {}, name), " ", el("small", {}, when)),
    may_hold_withdrawn ? el("span", { class: "tag problem" }, "may hold a withdrawn person") : age,
    open,
    download,
    reveal,
  );
}

function chooseFilm({ stimuli, people }) {
  if (!stimuli.length) {
    return ask({
      title: "Save a film",
      body: "Nobody in the results was shown a stimulus, so there is nothing to film.",
      yes: null,
    });
  }
  const stimulus = select(
    stimuli.map((one) => [one.id, one.name]),
    stimuli[0].id,
  );
  const participant = select([["", "Everyone"], ...people], "");
  const attention = el("input", { type: "checkbox" });
  const regions = el("input", { type: "checkbox" });
  const body = [
    field("Stimulus", stimulus),
    field("Whose gaze", participant),
    el("label", { class: "check" }, attention, "Draw an attention map in place of the points of gaze"),
    el("label", { class: "check" }, regions, "Outline the regions"),
  ];
  const submit = () => ({
    stimulus: stimulus.value,
    participant: participant.value,
    attention: attention.checked,
    regions: regions.checked,
  });
  return ask({ title: "Save a film", body, yes: "Save", submit });
}
