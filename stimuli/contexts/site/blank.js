// An empty page, with which the browser is started before the session.

import { make } from "../../web/site/dom.js";
import { buildScreen } from "../../web/site/screen.js";

export function build(spec) {
  buildScreen(spec, make("div#page"));
  return {};
}
