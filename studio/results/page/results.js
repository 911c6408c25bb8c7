// Keeps the page in step with the study: asks for what is chosen, and has the analysis run when it must.

import { get, isCancelled, post, Stopped } from "../common/api.js";
import { guarded } from "../common/dialogs.js";
import { button, byId, callout, el, emptyState, fill } from "../common/dom.js";
import { place, rememberPlace } from "../common/drafts.js";
import { followJob } from "../common/jobs.js";
import { isSimulatedSide } from "../common/sides.js";
import { adView } from "./ad.js";
import { adsView } from "./ads.js";
import { comparisonsView } from "./comparisons.js";
import { drawHeading, drawSide } from "./frame.js";
import { controlWithKey } from "./parts.js";
import { peopleView } from "./people.js";
import { recallView } from "./recall.js";
import { saveView } from "./save.js";
import { summaryView } from "./summary.js";

const VIEWS = {
  summary: summaryView,
  ads: adsView,
  ad: adView,
  comparisons: comparisonsView,
  people: peopleView,
  recall: recallView,
  save: saveView,
};
const POLL_MS = 700;
// Figures are dimmed if their successors take longer than this.
const DIM_MS = 150;

const page = {
  simulated: false,
  choice: {
    name: Object.hasOwn(VIEWS, place("view")) ? place("view") : "summary",
    ad: place("ad"),
    by: place("by"),
    level: place("level"),
    only: "",
  },
  sides: { real: false, simulated: false },
  // The server's latest reply.
  shown: null,
  /** Changes what is shown. */
  async go(changes) {
    Object.assign(page.choice, changes);
    await refresh();
    if ("name" in changes) byId("pane").scrollTo(0, 0);
  },
  showSide(simulated) {
    page.simulated = simulated;
    page.shown = null;
    clear(el("p", { class: "soft", role: "status" }, "Reading the results…"));
    return refresh();
  },
  /** Changes the study, and shows the outcome. */
  async act(path, body, changes = {}) {
    await post(path, { ...body, simulated: page.simulated });
    await page.go(changes);
  },
  /** The address of another page of the studio, on the same side. */
  link(name, query) {
    return `../${name}/?${new URLSearchParams(page.simulated ? { ...query, simulated: "true" } : query)}`;
  },
};

let latestRequest = 0;
let waiting = 0;
let failure = "";
// By side: whether an analysis is being followed, and the study's state when one last started and last ended.
const analyses = new Map(
  [false, true].map((simulated) => [
    simulated,
    { simulated, isRunning: false, triedFor: "", endedFor: "", box: el("div") },
  ]),
);

/** With `ifChanged`, nothing is drawn unless the results have changed. */
async function refresh(ifChanged = false) {
  latestRequest += 1;
  const request = latestRequest;
  const known = ifChanged ? page.shown?.state : null;
  const dimming = setTimeout(
    () => byId("content").setAttribute("aria-busy", "true"),
    ifChanged ? 3 * DIM_MS : DIM_MS,
  );
  waiting += 1;
  try {
    const reply = await get("view", { ...page.choice, simulated: page.simulated, known });
    if (request !== latestRequest) return;
    if (reply.state !== known) show(reply);
    analyseIfNeeded();
  } catch (error) {
    if (request === latestRequest) showFailure(error);
  } finally {
    clearTimeout(dimming);
    waiting -= 1;
    if (request === latestRequest) byId("content").removeAttribute("aria-busy");
  }
}

function show(reply) {
  failure = "";
  page.shown = reply;
  page.sides = reply.sides;
  page.choice = reply.choice ?? page.choice;
  const { name, ad, by, level } = page.choice;
  rememberPlace({ view: name, ad, by, level, simulated: page.simulated });
  if (reply.stage === "empty") return clear(nothingYet());
  if (reply.stage === "unmeasured") {
    const text =
      "Figures appear once every recording has been measured. Each is measured once, and remembered.";
    return clear(emptyState("Recordings to measure", text));
  }
  keepingFocus(() => {
    drawFrame();
    fill(byId("content"), VIEWS[name](page, reply.content));
  });
}

function drawFrame() {
  byId("rehearsal").hidden = !page.simulated || !page.sides.simulated;
  fill(byId("work"), analyses.get(page.simulated).box);
  drawSide(page);
  drawHeading(page);
}

function clear(content) {
  keepingFocus(drawFrame);
  fill(byId("content"), content);
}

/** Controls that are drawn again keep the keyboard's focus, by their `data-key`. */
function keepingFocus(draw) {
  const key = document.activeElement?.getAttribute("data-key");
  draw();
  if (key) controlWithKey(key)?.focus({ preventScroll: true });
}

function nothingYet() {
  const collect = el("a", { class: "button primary", href: "../collect/" }, "Go to Collect");
  if (page.simulated) {
    return emptyState(
      "No rehearsal yet",
      "Simulated people show what the results will look like, before anyone has come.",
      collect,
    );
  }
  const rehearsal = page.sides.simulated && button("See the rehearsal", () => page.showSide(true));
  return emptyState(
    "Nobody has taken part yet",
    "Results appear here after the first session, and keep themselves up to date.",
    collect,
    rehearsal,
  );
}

/** No figure stays on the page, since nobody knows whether it still holds. */
function showFailure(error) {
  if (error.message === failure) return;
  failure = error.message;
  page.shown = null;
  const design = el("a", { class: "button", href: "../design/" }, "Go to Design");
  const mend = [
    el("h1", {}, "There are no results to show"),
    callout("problem", error.message),
    el("div", { class: "row" }, design),
  ];
  clear(error instanceof Stopped ? null : mend);
}

function analyseIfNeeded() {
  const { stage, study_state, is_recording } = page.shown;
  const analysis = analyses.get(page.simulated);
  if (analysis.isRunning) return;
  if (stage === "empty" || stage === "complete") {
    Object.assign(analysis, { triedFor: "", endedFor: "" });
    fill(analysis.box);
  } else if (analysis.triedFor !== study_state) {
    analysis.triedFor = study_state;
    if (is_recording) {
      offerAnalysis(analysis, "info", "A session is being recorded, so nothing heavy starts by itself.");
    } else analyse(analysis);
  }
}

async function analyse(analysis) {
  analysis.isRunning = true;
  try {
    await followJob(await post("analyze", { simulated: analysis.simulated }), analysis.box);
    // A job that was running already may have begun before the latest change, so there is one more try.
    if (analysis.endedFor !== analysis.triedFor) {
      Object.assign(analysis, { endedFor: analysis.triedFor, triedFor: "" });
    } else {
      offerAnalysis(
        analysis,
        "problem",
        "The analysis ended, but its results cannot be read. Quit the studio, and open it again.",
      );
    }
  } catch (error) {
    if (isCancelled(error)) {
      offerAnalysis(analysis, "info", "The analysis was cancelled, so some results are missing.");
    } else if (!(error instanceof Stopped)) offerAnalysis(analysis, "problem", error.message);
  }
  await refresh(true);
  analysis.isRunning = false;
  if (page.shown) analyseIfNeeded();
}

function offerAnalysis(analysis, kind, text) {
  const again = button(
    "Analyse now",
    guarded(() => analyse(analysis)),
  );
  fill(
    analysis.box,
    callout(kind, el("div", { class: "row spread" }, el("span", { class: "grow" }, text), again)),
  );
}

async function poll() {
  if (!document.hidden && !waiting) await refresh(true);
}

page.sides = await get("sides");
page.simulated = isSimulatedSide(new URLSearchParams(location.search), page.sides);
drawFrame();
await refresh();
setInterval(poll, POLL_MS);
document.addEventListener("visibilitychange", poll);
