// The first page: recent studies, and ways to start one.

import "../common/shell.js";
import { get, post } from "../common/api.js";
import { ask, guarded } from "../common/dialogs.js";
import { button, byId, callout, counted, el, field, fill, svg } from "../common/dom.js";
import { keepTyped, place } from "../common/drafts.js";
import { choosePath, folderInput } from "../common/folders.js";
import { followJob, runningJob } from "../common/jobs.js";
import { importPage } from "./import.js";

// A title, what it is for, and the path of its icon.
const STARTS = {
  "": ["Your own study", "Start empty, and drop in your pictures and videos.", "M12 5v14M5 12h14"],
  ab: ["A/B poster test", "Two versions of an ad, with questions and recall.", "M3 5h7v14H3zM14 5h7v14h-7z"],
  video: [
    "Video ads",
    "Where viewers look, when they lose interest, and what their hearts do.",
    "M3 5h18v14H3zM10 9l5 3-5 3z",
  ],
  feed: ["Social feed", "Ads among posts, as people meet them.", "M7 2h10v20H7zM10 7h4v4h-4zM10 15h4"],
  magazine: [
    "Magazine",
    "Print ads among articles, and a test of recognition.",
    "M12 6C9 4 6 4 3 5v14c3-1 6-1 9 1 3-2 6-2 9-1V5c-3-1-6-1-9 1v14",
  ],
  web: [
    "Web ad formats",
    "Which pop-ups and banners annoy people least.",
    "M3 4h18v16H3zM3 9h18M13 13h5v4h-5z",
  ],
};
const IMPORT = [
  "Import recordings",
  "From Tobii, iMotions, Gazepoint, EyeLink, SMI and others.",
  "M12 3v12M7 10l5 5 5-5M4 20h16",
];

const page = byId("page");

async function open(folder, at = "design") {
  location.href = await post("open", { folder, page: at });
}

function startButton(start, onclick) {
  const [title, about, path] = start;
  const icon = svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: path }));
  return button([icon, el("b", {}, title), el("small", {}, about)], onclick, { class: "start" });
}

async function newStudy(template, parent) {
  const title = el("input", { required: true, maxLength: 200, autofocus: true });
  const where = el("input", { value: parent, required: true, spellcheck: false });
  const kept = keepTyped(title, "new title");
  const progress = el("div");
  const note = template ? "It comes with example stimuli, which you can replace." : "";
  const body = [
    field("Title", title, note),
    field(
      "Keep it in",
      folderInput(where, "Where to keep the study"),
      "The study gets a folder of its own in here.",
    ),
    progress,
  ];
  let isMaking = false;
  async function submit() {
    isMaking = true;
    try {
      return await followJob(
        await post("new", { title: title.value, parent: where.value, template }),
        progress,
      );
    } finally {
      isMaking = false;
    }
  }
  const folder = await ask({ title: STARTS[template]?.[0] ?? template, body, yes: "Create", submit });
  if (isMaking) await post("../common/cancel", { name: "new" });
  if (!folder) return;
  kept.clear();
  await open(folder);
}

function recentRow({ folder, title, is_there, recordings, edited_s }) {
  const names = el(
    "span",
    { class: "grow" },
    el("b", { class: "clipped", title }, title),
    el("small", { class: "clipped", title: folder }, folder),
  );
  const edited =
    is_there &&
    el("small", {}, new Date(1000 * edited_s).toLocaleDateString(undefined, { dateStyle: "medium" }));
  let state = el("span", { class: "tag" }, "Nobody has run");
  if (!is_there) state = el("span", { class: "tag warning" }, "Not found");
  else if (recordings) state = el("span", { class: "tag ok" }, counted(recordings, "recording"));
  const forget = guarded(async (event) => {
    if (event.detail > 1) return;
    await post("forget", { folder });
    await show();
  });
  const label = "Take off this list. Nothing is deleted.";
  const openIt = guarded(() => open(folder));
  return el(
    "div",
    {},
    button([names, state, edited], openIt, { class: "plain study" }),
    button("×", forget, { class: "plain small", title: label, "aria-label": label }),
  );
}

async function show() {
  const { recent, templates, parent } = await get("overview");
  const present = recent.filter((one) => one.is_there);
  if (place("import")) return fill(page, importPage(parent, present, open));
  async function browse() {
    const folder = await choosePath("Choose a study's folder", { start: parent, yes: "Open" });
    if (folder) await open(folder);
  }
  const other = button("Open a study…", guarded(browse));
  const starts = ["", ...templates].map((template) =>
    startButton(
      STARTS[template] ?? [template, "", ""],
      guarded(() => newStudy(template, parent)),
    ),
  );
  const importing = startButton(IMPORT, () => (location.search = "?import=1"));
  const making = el("div");
  fill(
    page,
    el("div", { class: "row spread" }, el("h1", {}, recent.length ? "Your studies" : "Start a study"), other),
    making,
    recent.length > 0 && [
      el("div", { class: "card recent" }, recent.map(recentRow)),
      el("h1", {}, "Start a study"),
    ],
    el("div", { class: "tiles" }, starts, importing),
  );
  const job = await runningJob("new");
  if (job) await guarded(async () => open(await followJob(job, making)))();
}

show().catch((error) => fill(page, callout("problem", error.message)));
