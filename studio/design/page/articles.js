// The articles of a web block, each edited in a dialog.

import { cancellation, get, post } from "../common/api.js";
import { ask, guarded } from "../common/dialogs.js";
import { button, el, fill } from "../common/dom.js";
import { draft } from "../common/drafts.js";
import { keepDrawn, reveal } from "../common/forms/drawing.js";
import { listed } from "../common/forms/files.js";
import { fieldsOf } from "../common/forms/form.js";
import { live } from "../common/forms/plain.js";
import { asList, Setting, titlesAlong } from "../common/forms/setting.js";
import { statusLine } from "../common/forms/status.js";
import { Settings } from "../common/forms/store.js";
import { articleName, isUnsaved } from "../common/forms/unsaved.js";

const IF_RUNNING =
  "Pages with the earlier article keep their own pictures, and still count for their ad format.";

async function edit(file) {
  const store = new Settings(file, "articles/");
  const hints = (setting) => (setting.key === "answer" ? { values: asList(store.values.options) } : {});
  const root = () => new Setting(store, hints);
  const form = el("div");
  keepDrawn(form, store, () => fieldsOf(root()));
  const status = statusLine(store, {
    goTo: (place) => reveal(form, place),
    wordsFor: (place) => titlesAlong(root(), place).join(" › "),
    confirm: () => ask({ title: "Change a running study?", body: IF_RUNNING, yes: "Save" }),
  });
  await store.start();
  // Enter in a field must not close it.
  await ask({
    title: "Article",
    body: [status, form],
    yes: null,
    wide: true,
    submit: () => Promise.reject(cancellation()),
  });
  await store.close();
  const body = "Participants get the article as it was last saved. This browser keeps your changes.";
  if (
    !store.isSaved &&
    (await ask({ title: "The article is not saved yet", body, yes: "Go back to it", no: "Later" }))
  ) {
    await edit(file);
  }
}

async function headlineOf(file) {
  const values = await get("articles/values", { file }).catch(() => null);
  return values?.headline ?? "";
}

export function articlesCard(block) {
  const list = el("div", { class: "entries" });
  async function draw() {
    const { files } = await listed(String(block.own?.articles || "."));
    const articles = block.own?.articles
      ? files.map((file) => file.path).filter((path) => path.endsWith(".toml"))
      : [];
    const act = (words, work, disabled = false) =>
      button(
        words,
        guarded(() => work().then(draw)),
        { class: "small", disabled },
      );
    async function remove(file) {
      const body = `Its file is kept in the folder, under another ending. ${IF_RUNNING}`;
      if (!(await ask({ title: "Take this article out?", body, yes: "Take it out", danger: true }))) return;
      await post("articles/set-aside", { file });
      draft(file).clear();
    }
    const headlines = await Promise.all(articles.map(headlineOf));
    function row(file, at) {
      const name = el(
        "span",
        { class: "grow clipped" },
        articleName(file),
        " ",
        el("small", {}, headlines[at]),
      );
      return el(
        "div",
        { class: "row" },
        name,
        isUnsaved(file) && el("span", { class: "tag warning" }, "Not saved yet"),
        act("Edit", () => edit(file)),
        act("New from this", () => post("articles/copy", { file }).then(edit)),
        act("Take out", () => remove(file), articles.length === 1),
      );
    }
    fill(list, articles.map(row));
  }
  return live(
    el("div", { class: "card stack" }, el("h2", {}, "Articles"), list),
    () => block.own?.articles ?? "",
    draw,
  );
}
