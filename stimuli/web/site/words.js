// Words that are too long for their line. The browser's own hyphenation needs dictionaries from the network.

import { all } from "./dom.js";

const TEXTS =
  "h1, h2, p, li, figcaption, small, footer div > *, " +
  ".section, .summary, .byline, .masthead, .button, .waiting";

const isTooWide = (element) => element.scrollWidth > element.clientWidth + 1;

// `hyphenations` has each word with its soft hyphens. Words that fit are left whole.
export function divideLongWords(hyphenations) {
  const longestFirst = Object.keys(hyphenations).sort((a, b) => b.length - a.length);
  for (const element of all(TEXTS).filter(isTooWide)) {
    for (const word of longestFirst) {
      if (isTooWide(element)) element.textContent = element.textContent.replaceAll(word, hyphenations[word]);
    }
    // What is left has no syllables, such as an address.
    if (isTooWide(element)) element.style.overflowWrap = "anywhere";
  }
}
