// Shows one of several slides, follows a finger, and glides to rest, as carousels and short videos do.

const SLIDE_S = 0.28;
// A drag turns the slide if it covers this share of it, or ends this fast, in pixels a millisecond.
const TURNING_SHARE = 0.2;
const FLICK_SPEED = 0.4;

export class Slider {
  constructor(count, step_px, onTurn = undefined) {
    this.count = count;
    this.step_px = step_px;
    this.onTurn = onTurn;
    this.index = 0;
    this.offset = 0;
    this.from = 0;
    this.since_s = 0;
    this.time_s = 0;
    this.held = false;
  }

  go(by) {
    const before = this.index;
    this.index = Math.min(Math.max(this.index + by, 0), this.count - 1);
    this.from = this.offset;
    this.since_s = this.time_s;
    if (this.index !== before) this.onTurn?.(this.index);
  }

  // For input.js: takes a drag, whose distance counts towards the later slides.
  grab() {
    const start = this.offset;
    this.held = true;
    return {
      move: (distance) => {
        // No further than to either neighbour.
        const least = Math.max(this.index - 1, 0) * this.step_px;
        const most = Math.min(this.index + 1, this.count - 1) * this.step_px;
        this.offset = Math.round(Math.min(Math.max(start + distance, least), most));
      },
      release: (distance, speed) => {
        const isFlick = speed * Math.sign(distance) > FLICK_SPEED;
        const isFar = Math.abs(distance) > TURNING_SHARE * this.step_px;
        this.held = false;
        this.go(isFlick || isFar ? Math.sign(distance) : 0);
      },
    };
  }

  step(time_s) {
    this.time_s = time_s;
    if (this.held) return;
    const progress = Math.min((time_s - this.since_s) / SLIDE_S, 1);
    const shareToGo = (1 - progress) ** 3;
    const goal = this.index * this.step_px;
    this.offset = goal + Math.round((this.from - goal) * shareToGo);
  }
}
