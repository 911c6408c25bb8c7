// The bar at the top of every page, which also says when the studio has stopped. A page only has to import it.

import { get, isCancelled, post, Stopped } from "./api.js";
import { ask, guarded, notify } from "./dialogs.js";
import { button, callout, el, emptyState, fill } from "./dom.js";

const PAGES = {
  design: "Design",
  room: "Room",
  regions: "Regions",
  collect: "Collect",
  results: "Results",
  replay: "Replay",
};
// Pages that are reached from another, whose tab they keep.
const UNDER = { heartbeats: "results" };
const WATCH_MS = 3000;

const page = location.pathname.split("/").at(-2);
const isStudy = location.pathname.includes("/study/");
const title = el("span", { class: "study-title" });
const stopped = el("div", { id: "stopped" });
let hasQuit = false;

function tab([name, text]) {
  return el(
    "a",
    { href: `../${name}/`, "aria-current": name === (UNDER[page] ?? page) ? "page" : null },
    text,
  );
}

async function quit() {
  const { running } = await get("../common/about");
  const cancelled = running.length ? ` This is cancelled: ${running.join("; ")}.` : "";
  const body = `Your work is kept, and a session that is running goes on.${cancelled}`;
  if (!(await ask({ title: "Quit the studio?", body, yes: "Quit" }))) return;
  await post("../common/quit");
  hasQuit = true;
  fill(document.body, emptyState("The studio has ended", "You can close this tab."));
}

async function watch() {
  if (hasQuit) return;
  try {
    const { study } = await get("../common/about");
    fill(stopped);
    if (study) {
      title.textContent = study.title;
      title.title = `${study.title}\n${study.folder}`;
      document.title = `${PAGES[page] ?? "Heartbeats"} · ${study.title}`;
    }
  } catch (error) {
    if (error instanceof Stopped && !stopped.firstChild) fill(stopped, callout("problem", error.message));
  }
  setTimeout(watch, WATCH_MS);
}

const logo = el("img", { src: "../common/mark.svg", alt: "" });
const allStudies = isStudy ? "../../../studies/" : "../studies/";
const home = el("a", { class: "mark", href: allStudies, title: "All studies" }, logo, "adgaze");
const tabs = isStudy && el("nav", { "aria-label": "Pages" }, Object.entries(PAGES).map(tab));
const bar = el("div", { class: "bar" }, home, title, tabs, button("Quit", guarded(quit), { class: "plain" }));
document.body.prepend(el("header", { id: "shell" }, bar, stopped));
document.head.append(el("link", { rel: "icon", href: "../common/mark.svg" }));

addEventListener("unhandledrejection", (event) => {
  // The bar already says that the studio has stopped.
  if (isCancelled(event.reason) || event.reason instanceof Stopped) event.preventDefault();
  else notify(String(event.reason?.message), "problem");
});
// A file that is dropped beside its place would replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => event.dataTransfer.files.length && event.preventDefault());
watch();
