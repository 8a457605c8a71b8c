// What is played: stretches of the page's footage, spliced together.

const FPS = DATA.footage.fps;
const framesIn = (seconds) => Math.round(seconds * FPS);
const SPLICE_FRAMES = framesIn(0.2);

class Reel {
  constructor() {
    // Each of its frames is the footage's frame `from`, blended by `mix` toward its frame `to`.
    this.from = [];
    this.to = [];
    this.mix = [];
    // The signs on it, in order. Each has a `label`, a `start` and an exclusive `end`.
    this.signs = [];
  }

  get length() {
    return this.from.length;
  }

  /** Add the footage from `start` to before `end`, and return where it begins. A jump is bridged by a blend. */
  add(start, end, bridgeFrames = SPLICE_FRAMES) {
    const last = this.to.at(-1);
    if (start < end && last !== undefined && last !== start - 1) {
      for (let step = 1; step <= bridgeFrames; step++) {
        this.push(last, start, (1 - Math.cos((Math.PI * step) / (bridgeFrames + 1))) / 2);
      }
    }
    const begins = this.length;
    for (let frame = start; frame < end; frame++) this.push(frame, frame, 0);
    return begins;
  }

  /** Add a sign, and return its entry in `signs`. Without `frames`, the last pose is held in its place. */
  addSign(label, frames, bridgeFrames = SPLICE_FRAMES) {
    const start = frames ? this.add(...frames, bridgeFrames) : this.hold(framesIn(0.5));
    this.signs.push({ label, start, end: this.length });
    return this.signs.at(-1);
  }

  /** Hold the last pose, and return where the hold begins. */
  hold(frames) {
    const last = this.to.at(-1) ?? 0;
    for (let count = 0; count < frames; count++) this.push(last, last, 0);
    return this.length - frames;
  }

  push(from, to, mix) {
    this.from.push(from);
    this.to.push(to);
    this.mix.push(mix);
  }

  /** The footage's frames, each with its share, that show at a position. That may lie between two frames. */
  blendAt(position) {
    const before = Math.floor(position);
    const neighbours = [[before, 1 - (position - before)], [Math.min(before + 1, this.length - 1), position - before]];
    return neighbours
      .flatMap(([at, share]) => [[this.from[at], share * (1 - this.mix[at])], [this.to[at], share * this.mix[at]]])
      .filter(([, share]) => share > 0);
  }

  /** The index of the last sign that has begun by a position, or -1. */
  signIndexAt(position) {
    let [low, high] = [0, this.signs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.signs[middle].start <= position) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }
}

/** A reel of a few signs, each with a `label` and `frames`, from and to the footage's first frame, which is at rest. */
function reelFromRest(signs) {
  const reel = new Reel();
  const riseFrames = framesIn(0.35);
  reel.add(0, 1);
  signs.forEach(({ label, frames }, index) => reel.addSign(label, frames, index ? SPLICE_FRAMES : riseFrames));
  reel.hold(framesIn(0.2));
  reel.add(0, 1, riseFrames);
  return reel;
}
