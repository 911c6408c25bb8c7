// Turns clicks, drags and keys on the wave into a moment to correct or a stretch to reject.

import { clamp } from "../common/numbers.js";
import { shareAcross } from "../common/plots.js";
import { VIEW_S } from "./plots.js";

const DRAG_PX = 8;
const DOUBLE_CLICK_MS = 500;
const FINE_STEP_S = 0.05;

/** `page` has `startS()`, `marksS()`, `reveal`, `correctAt`, `reject`, `say` and `draw`. */
export function watchGestures(wave, page) {
  // The press that is under way, and a click that waits to see whether a second one follows.
  let press = null;
  let click = null;
  // The keyboard's place, and where its stretch began.
  let cursorS = null;
  let anchorS = null;
  const timeAt = (event) => page.startS() + shareAcross(wave, event) * VIEW_S;

  function takeClick() {
    const taken = click;
    clearTimeout(click?.timer);
    click = null;
    return taken;
  }

  function flush() {
    if (click) page.correctAt(takeClick().spanS[0]);
  }

  function cancel() {
    press = anchorS = null;
    page.draw();
  }

  wave.onpointerdown = (event) => {
    if (event.button !== 0 || event.ctrlKey) return;
    cursorS = anchorS = null;
    if (click && Math.abs(event.clientX - click.x) < DRAG_PX) {
      takeClick();
      page.say("A double click changes nothing. Click once.");
      return page.draw();
    }
    flush();
    wave.setPointerCapture(event.pointerId);
    press = { x: event.clientX, isDragged: false, spanS: [timeAt(event), timeAt(event)] };
  };
  wave.onpointermove = (event) => {
    if (!press) return;
    press.spanS[1] = timeAt(event);
    press.isDragged ||= Math.abs(event.clientX - press.x) >= DRAG_PX;
    page.draw();
  };
  wave.onpointerup = (event) => {
    if (!press) return;
    const { x, spanS, isDragged } = press;
    press = null;
    // A drag that came back to its start is a changed mind.
    if (Math.abs(event.clientX - x) >= DRAG_PX) page.reject(spanS);
    else if (!isDragged) click = { x, spanS, timer: setTimeout(flush, DOUBLE_CLICK_MS) };
    page.draw();
  };
  wave.onpointercancel = cancel;

  function moveCursor(next) {
    const isInView = cursorS !== null && cursorS >= page.startS() && cursorS <= page.startS() + VIEW_S;
    const fromS = isInView ? cursorS : page.startS();
    const marksS = page.marksS();
    cursorS = clamp(next(fromS, marksS) ?? fromS, marksS[0] - 1, marksS.at(-1) + 1) || fromS;
    page.reveal(cursorS);
  }

  function markStretch() {
    if (anchorS !== null && anchorS !== cursorS) page.reject([anchorS, cursorS]);
    anchorS = anchorS === null ? cursorS : null;
  }

  function actionOf({ key, shiftKey, repeat }) {
    if (key === "ArrowDown") return () => moveCursor((fromS, marksS) => marksS.find((atS) => atS > fromS));
    if (key === "ArrowUp") return () => moveCursor((fromS, marksS) => marksS.findLast((atS) => atS < fromS));
    if (key === "ArrowRight" && shiftKey) return () => moveCursor((fromS) => fromS + FINE_STEP_S);
    if (key === "ArrowLeft" && shiftKey) return () => moveCursor((fromS) => fromS - FINE_STEP_S);
    // Nothing is changed where the cursor cannot be seen.
    if (repeat || cursorS === null || cursorS < page.startS() || cursorS > page.startS() + VIEW_S) {
      return null;
    }
    if (key === "Enter") return () => page.correctAt(cursorS);
    return key.toLowerCase() === "r" ? markStretch : null;
  }

  wave.onkeydown = (event) => {
    const action = event.altKey || event.ctrlKey || event.metaKey ? null : actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
    page.draw();
  };
  // A click that still waits is kept when the page is left.
  addEventListener("pagehide", flush);

  return {
    flush,
    cancel,
    cursorS: () => cursorS,
    heldS: () => press?.spanS ?? click?.spanS ?? (anchorS === null ? null : [anchorS, cursorS]),
  };
}
