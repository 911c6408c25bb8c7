// Logos and pack shots that are given once, and looked for in every stimulus.

import { get, post, upload } from "../common/api.js";
import { ask, guarded } from "../common/dialogs.js";
import { button, counted, el, field } from "../common/dom.js";
import { followJob, runningJob } from "../common/jobs.js";
import { showList } from "./controls.js";
import { bounds } from "./geometry.js";
import { placeAt } from "./keyframes.js";
import { nameProblem, regionName } from "./panel.js";
import { proposals, rejectedOf, unreject } from "./proposals.js";
import { $, isOfSlots, now, onChange, selected, state, stimulus, update } from "./state.js";

let isSearching = false;

export async function loadLogos() {
  const logos = await get("logos");
  update({ logos: logos.map((logo) => ({ ...logo, found: new Map(Object.entries(logo.found)) })) });
}

async function watchSearch(job) {
  if (isSearching) return;
  let searched = 0;
  const showFound = ({ items }) => {
    if (items.length > searched) loadLogos();
    searched = items.length;
  };
  isSearching = true;
  try {
    await loadLogos();
    await followJob(job, $("search-job"), showFound);
  } finally {
    isSearching = false;
    await loadLogos();
  }
}

// It is not awaited, so that a further logo can be added while it runs.
const search = () => guarded(async () => watchSearch(await post("search")))();

async function added() {
  await loadLogos();
  search();
}

async function addFile(file) {
  const name = el("input", { value: "brand", list: "names", required: true, autofocus: true });
  const submit = () => {
    if (nameProblem(name.value)) throw new Error(nameProblem(name.value));
    return upload("logo", { name: regionName(name.value), file: file.name }, file);
  };
  const body = field(
    "Name of its regions",
    name,
    "Results report regions of one name together, such as brand or pack.",
  );
  if (await ask({ title: `Look for ${file.name}`, body, yes: "Look for it", submit })) await added();
}

async function addChosenFile() {
  const [file] = $("logo-file").files;
  $("logo-file").value = "";
  if (file) await addFile(file);
}

async function cutFromSelected() {
  const corners = bounds(placeAt(selected(), now()).points);
  await post("cut-logo", { on: stimulus().id, frame: state.frame, corners, name: selected().name });
  await added();
}

async function remove(id) {
  const logo = state.logos.find((one) => one.id === id);
  await post("remove-logo", { logo: id });
  unreject(logo);
  await loadLogos();
}

function row({ id, name, found, left, rejected }) {
  const picture = el("img", { src: `logo-picture?logo=${id}`, alt: "" });
  const again =
    rejected > 0 && button(`Show ${rejected} rejected`, () => unreject({ id }), { class: "link" });
  const progress = left ? `${left} still to search` : "";
  const summary = [found || !left ? `Found in ${found || "none"}` : "", progress].filter(Boolean).join(", ");
  const about = el(
    "div",
    { class: "grow" },
    el("div", { class: "clipped", title: name }, el("b", {}, name)),
    el("small", {}, summary),
    again,
  );
  const removeIt = guarded(() => remove(id));
  const properties = { class: "small", title: "Remove", "aria-label": `Remove the picture of ${name}` };
  return el("li", {}, picture, about, button("×", removeIt, properties));
}

// The place of the next stimulus that has proposals, or -1.
export function nextProposed() {
  const places = state.stimuli.map((_, at) => (state.index + 1 + at) % state.stimuli.length);
  return places.find((at) => at !== state.index && proposals(state.stimuli[at]).length) ?? -1;
}

function draw() {
  const rows = state.logos.map((logo) => ({
    ...logo,
    found: logo.found.size,
    rejected: rejectedOf(logo).length,
  }));
  showList($("logos"), rows, row);
  $("no-logos").hidden = rows.length > 0;
  $("cut-logo").disabled =
    !selected() || isOfSlots() || Boolean(selected().ad) || !placeAt(selected(), now()).visible;
  $("search").hidden = isSearching || !rows.some(({ left }) => left);
  const elsewhere = state.stimuli.filter((one) => one !== stimulus() && proposals(one).length).length;
  $("next-proposed").hidden = !elsewhere;
  $("next-proposed").firstChild.textContent = `Review ${counted(elsewhere, "other")}`;
}

export async function resumeSearch() {
  const job = await runningJob("logos");
  if (job) await watchSearch(job);
}

export function startLogos(openAt) {
  $("add-logo").addEventListener("click", () => $("logo-file").click());
  $("logo-file").addEventListener("change", guarded(addChosenFile));
  $("panel").addEventListener(
    "drop",
    ({ dataTransfer }) => dataTransfer.files.length && addFile(dataTransfer.files[0]),
  );
  $("cut-logo").addEventListener("click", guarded(cutFromSelected));
  $("search").addEventListener("click", search);
  $("next-proposed").addEventListener("click", () => openAt(nextProposed()));
  onChange(draw);
}
