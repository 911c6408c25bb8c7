// What the app and its posts look like. Elements with a `data-part` are measured for layout.py.

import { drawing, make, part, region, sized } from "../../web/site/dom.js";

const DESKTOP_COLUMN_PX = 500;
// The bars above and below the posts, by device and style.
const BARS_PX = {
  phone: { posts: [76, 56], shorts: [0, 56] },
  desktop: { posts: [60, 0], shorts: [76, 16] },
};
// The most of the window's height that a picture takes, which leaves room for its post's name.
const TALLEST = 0.78;
const SPEAKER = "M4 9.5v5h3.5l4.5 4v-13l-4.5 4z";
const ICONS = {
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L20 20",
  create: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 8v8M8 12h8",
  messages: "M3.5 6h17v12.5h-17zM3.5 7l8.5 6.5L20.5 7",
  profile: "M12 4a4 4 0 100 8 4 4 0 000-8zM4.5 20c1-4 4-5.5 7.5-5.5s6.5 1.5 7.5 5.5",
  bell: "M6 17v-6a6 6 0 0112 0v6l1.5 1.5h-15zM10.5 21h3",
  heart: "M12 20C6 15.7 3.5 12.5 3.5 9.2a4.5 4.5 0 018.5-2 4.5 4.5 0 018.5 2c0 3.3-2.5 6.5-8.5 10.8z",
  comment: "M4 5h16v11.5h-9L6.5 20v-3.5H4z",
  share: "M12 15V4M8 7.5L12 4l4 3.5M5 12v8h14v-8",
  more: "M5 12h.1M12 12h.1M19 12h.1",
  next: "M9.5 6l6 6-6 6",
  previous: "M14.5 6l-6 6 6 6",
  tick: "M12 3a9 9 0 100 18 9 9 0 000-18zM8 12.3l2.8 2.7 5.2-5.5",
  play: "M8 5l11 7-11 7z",
  loud: `${SPEAKER}M15.5 9a4 4 0 010 6M18 6.5a7.5 7.5 0 010 11`,
  muted: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5`,
  status: "M-21 16v-2M-17 16v-5M-13 16V8M-3 8h20v8H-3zM0 11h11v2H0zM20 11v2",
};
const MENU_ICONS = ["home", "search", "create", "messages", "profile"];

export function icon(name) {
  const svg = drawing(24, ICONS[name]);
  svg.classList.add(name);
  return svg;
}

export function action(name, element) {
  element.dataset.action = name;
  return element;
}

// Users' words may run the other way than the app's.
function words(selector, ...texts) {
  return Object.assign(make(selector, ...texts), { dir: "auto" });
}

function avatar(account) {
  const letters = [...account];
  const hue = letters.reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
  const element = make("span.avatar", (letters[0] ?? "").toUpperCase());
  element.style.background = `linear-gradient(140deg, hsl(${hue} 55% 55%), hsl(${hue + 35} 55% 38%))`;
  return element;
}

const lookOf = ({ style, phone }) => `look.${style}.${phone ? "on-phone" : "on-desktop"}`;

// Where the posts move, counted from the app's corner.
export function windowOf({ style, phone, viewport }) {
  const [above, below] = BARS_PX[phone ? "phone" : "desktop"][style];
  const [, , appWidth, appHeight] = viewport;
  const height = appHeight - above - below;
  const column = style === "shorts" ? Math.round((height * 9) / 16) : DESKTOP_COLUMN_PX;
  const width = phone ? appWidth : Math.min(column, appWidth);
  return { left: Math.floor((appWidth - width) / 2), top: above, width, height };
}

export function appMarkup(spec) {
  const { texts, phone, viewport } = spec;
  const place = windowOf(spec);
  const name = make("b.name", make("i"), texts.app);
  const entries = MENU_ICONS.map((one, at) => make("div", icon(one), make("span", texts.menu[at])));
  const menu = make("div.menu", ...entries);
  const status = phone && make("div.status", "10:24", icon("status"));
  const person = (account) => make("div", avatar(account), words("span", account), make("b", texts.follow));
  const app = make(
    `div.app.${lookOf(spec)}`,
    make("div.top", status, make("div.bar", name, icon("bell"))),
    menu,
    !phone && make("div.people", make("small", texts.suggestions), ...texts.accounts.slice(-5).map(person)),
    part("window", sized(make("div.window"), place)),
  );
  return sized(app, { width: viewport[2], height: viewport[3], "--column": place.width });
}

// The room for a post's cards, with a carousel's arrows and dots.
function mediaMarkup(spec, post) {
  const { width, height } = windowOf(spec);
  const isCarousel = post.count > 1;
  const media = make(
    "div.media.clips",
    make("div.cards"),
    isCarousel && action("previous", make("div.arrow", icon("previous"))),
    isCarousel && part("next", action("next", make("div.arrow", icon("next")))),
    isCarousel && make("div.dots", ...Array.from({ length: post.count }, () => make("i"))),
  );
  if (spec.style === "shorts") return sized(media, { width, height });
  const fitting = Math.min(width / post.aspect, TALLEST * height);
  return sized(media, { width, height: Math.max(Math.round(fitting), 1) });
}

export function postMarkup(spec, post) {
  const { width } = windowOf(spec);
  const isShort = spec.style === "shorts";
  const media = part("media", mediaMarkup(spec, post));
  const who = make("div.who", words("b", post.account), post.label && make("small", post.label));
  const header = part("post header", make("div.header", avatar(post.account), who, !isShort && icon("more")));
  const like = part(
    "like",
    action("like", make("div", icon("heart"), post.likes && make("span", post.likes))),
  );
  const actions = make("div.actions", like, make("div", icon("comment")), make("div", icon("share")));
  action("actions", part("post actions", actions));
  const button =
    post.button && part("post button", make("div.offer", make("span", post.button), icon("next")));
  const caption = post.caption && part("post caption", make("div.caption", words("div", post.caption)));
  const pieces = isShort
    ? [media, make("div.over", header, caption, button), actions]
    : [header, media, button, actions, caption];
  return sized(make(`div.post.${lookOf(spec)}`, ...pieces), { width });
}

export function endMarkup(spec) {
  const { width, height } = windowOf(spec);
  const finish = part("finish", region("finish", make("div.finish", spec.texts.finish)));
  const end = make(`div.end.${lookOf(spec)}`, icon("tick"), make("div", spec.texts.end), finish);
  return sized(end, { width, height: spec.style === "shorts" ? height : Math.round(height / 2) });
}
