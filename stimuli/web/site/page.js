// The news page, before any ad is put on it.

import { image, make, region } from "./dom.js";
import { buildScreen } from "./screen.js";

const spans = (texts) => texts.map((text) => make("span", text));

function header(site, article) {
  const sections = site.sections.map((name) =>
    make(name === article.section ? "span.current" : "span", name),
  );
  return make(
    "header",
    make("div.strip", make("div", ...spans([site.tagline, site.weather]))),
    make("div.masthead", site.name),
    make("nav", ...sections),
  );
}

function column(article) {
  const picture = article.picture && image(article.picture);
  return make(
    "article#column",
    make("div.section", article.section),
    make("h1", article.headline),
    make("div.summary", article.summary),
    make("div.byline", article.byline),
    picture && make("figure", picture, make("figcaption", article.caption)),
    ...article.paragraphs.map((text) => make("p", text)),
  );
}

export function buildPage(spec) {
  const { site, article, phone, headline_family } = spec;
  const stories = make("ol", ...site.stories.map((text) => make("li", text)));
  const rail = make("aside#right.rail", make("div.stories", make("h2", site.stories_title), stories));
  const content = make("main#content", column(article), !phone && rail);
  const page = make(
    "div#page",
    header(site, article),
    content,
    make("div#end.shifts", region("finish", make("div.button", site.finish))),
    make("footer.shifts", make("div", make("b", site.name), ...spans(site.footer))),
  );
  buildScreen(spec, page).style.setProperty("--headline", headline_family);
}
