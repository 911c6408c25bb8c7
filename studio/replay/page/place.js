// Where the page is: whose clip, which, when, and what is drawn. The address holds it, for a reload or a second tab.

import { rememberPlace } from "../common/drafts.js";

// Browsers refuse to change the address very often, so the tab's own storage is ahead of it while time moves.
const ADDRESS_MS = 400;
const KEY = `place ${location.pathname}`;

function atOpening() {
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  const isReload = performance
    .getEntriesByType("navigation")
    .some((entry) => entry.toJSON().type === "reload");
  // Without a query the page was reached by its tab, and goes on where it was left.
  const isKept = kept && (!location.search || isReload);
  return new URLSearchParams(isKept ? kept : location.search);
}

export const opening = atOpening();
const place = Object.fromEntries(opening);
let timer = null;

const store = () => sessionStorage.setItem(KEY, JSON.stringify(place));

export function keepPlace(changes) {
  Object.assign(place, changes);
  store();
  timer ??= setTimeout(() => {
    timer = null;
    rememberPlace(place);
  }, ADDRESS_MS);
}
