// The news page, before any ad is put on it.

import { make, region, sized } from "./dom.js";

const spans = (texts) => texts.map((text) => make("span", text));

function header(site, article) {
  const sections = site.sections.map((name) => make(name === article.section ? "span.current" : "span", name));
  return make(
    "header",
    make("div.strip", make("div", ...spans([site.tagline, site.weather]))),
    make("div.masthead", site.name),
    make("nav", ...sections),
  );
}

function column(article) {
  const picture = article.picture && Object.assign(make("img"), { src: article.picture, draggable: false });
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

export function buildPage({ site, article, screen, viewport, phone, background, direction, headline_family }) {
  const [x, y, width, height] = viewport;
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
  const frame = make("div#frame", make("div#view", page), make("div#fixed"));
  const scroller = make("div#scroller", make("div#track", frame));
  scroller.tabIndex = 0;
  sized(scroller, { left: x, top: y, width: phone ? width : screen[0], height });
  const root = make(phone ? "div#screen.phone.curtained" : "div#screen.curtained", scroller);
  root.append(make("div#notice"));
  root.style.setProperty("--direction", direction);
  root.style.setProperty("--headline", headline_family);
  sized(root, { width: screen[0], height: screen[1], "--width": width, "--height": height });

  // A rehearsal's window, or a Retina screen, can differ in size from the study's screen.
  const ratio = Math.min(innerWidth / screen[0], innerHeight / screen[1]);
  root.dataset.fit = Math.abs(ratio - 1) * screen[0] < 3 ? 1 : ratio;
  if (root.dataset.fit !== "1") root.style.transform = `scale(${ratio})`;
  document.documentElement.lang = site.language;
  document.body.style.background = background;
  document.body.replaceChildren(root);
}
