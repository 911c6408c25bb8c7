// A stimulus that was changed in two places at once. Both versions are kept until the user has chosen.

import { button, callout, el } from "../common/dom.js";
import { draft } from "../common/drafts.js";
import { blankMarking, keysOn } from "./ads.js";
import { showList } from "./controls.js";
import { $, change, onChange, state, update } from "./state.js";

const kept = draft("regions/clashes");

function versionOf(marks, id) {
  const marking = marks.markings.get(id) ?? blankMarking();
  return { marking, ads: [...marks.ads].filter(([key]) => keysOn(marking).includes(key)) };
}

// `cause` is "windows", or "file" for changes to a picture that has been replaced since.
export function noteClash(id, cause, earlier, later) {
  const others = (kept.read() ?? []).filter((one) => one.id !== id || one.cause !== cause);
  state.clashes = [...others, { id, cause, earlier: versionOf(earlier, id), later: versionOf(later, id) }];
  kept.write(state.clashes);
}

function settle(clash, version) {
  const use = (next, marks) => {
    Object.assign(next, structuredClone(version.marking));
    for (const [key, record] of version.ads) marks.ads.set(key, { ...record });
  };
  if (version && !change(use, { selected: -1 }, { id: clash.id })) return;
  kept.write(state.clashes.filter((one) => one.id !== clash.id));
  update({ clashes: kept.read() });
}

function replacedTexts({ earlier, later }) {
  const texts = ({ marking, ads }, field) =>
    [marking, ...ads.map(([, record]) => record)]
      .map((one) => one[field])
      .filter(Boolean)
      .join(", ");
  return ["brand", "name", "headline"]
    .map((field) => [field, texts(earlier, field), texts(later, field)])
    .filter(([, was, is]) => was && is && was !== is)
    .map(([field, was, is]) => ` The ${field} is '${was}' in the earlier and '${is}' in the later.`);
}

function view(clash, open) {
  const index = state.stimuli.findIndex(({ id }) => id === clash.id);
  const small = (text, onclick) => button(text, onclick, { class: "small" });
  const isReplaced = clash.cause === "file";
  const text = isReplaced
    ? `The file of ${clash.id} was replaced before your changes to it were saved. See that they still fit.`
    : `${clash.id} was changed in two places at once. The regions of both are kept.${replacedTexts(clash).join("")}`;
  const choices = isReplaced
    ? [small("Drop my changes", () => settle(clash, clash.earlier))]
    : [
        small("Only the earlier", () => settle(clash, clash.earlier)),
        small("Only the later", () => settle(clash, clash.later)),
      ];
  const show = index >= 0 && small("Show it", () => open(clash.id));
  const keep = small("Keep it as it is", () => settle(clash));
  return callout("warning", el("p", {}, text), el("div", { class: "row" }, show, keep, choices));
}

export function startClashes(open) {
  state.clashes = kept.read() ?? [];
  kept.watch(() => update({ clashes: kept.read() ?? [] }));
  // One at a time, to leave room for the picture.
  onChange(() => showList($("clashes"), state.clashes.slice(0, 1), (clash) => view(clash, open)));
}
