// The position on a reel, and its movement in time. It knows nothing of the page.

const LOOP_PAUSE_SECONDS = 0.4;
const LONGEST_TICK_SECONDS = 0.25; // so that nothing is skipped after the page was hidden

class Player {
  /** `onChange` is called at most once for each picture of the screen. */
  constructor(onChange) {
    Object.assign(this, { onChange, reel: null, position: 0, speed: 1, isPlaying: false, loops: false });
    // The stretch that is being played, as [first, last], or null for all that is left.
    this.stretch = null;
    this.lastTime = null;
    this.waited = 0;
    this.isTickDue = false;
  }

  load(reel, position = 0) {
    this.reel = reel;
    this.seek(position);
  }

  seek(position) {
    this.position = clamp(position, 0, this.reel.length - 1);
    this.stretch = null;
    this.changed();
  }

  /** Play from `first` to `last`, again and again if `loops` is set. */
  playStretch(first, last) {
    this.seek(first);
    this.stretch = [this.position, Math.min(last, this.reel.length - 1)];
    this.play();
  }

  play() {
    if (!this.stretch && this.position >= this.reel.length - 1) this.position = 0;
    Object.assign(this, { isPlaying: true, lastTime: null, waited: 0 });
    this.changed();
  }

  pause() {
    this.isPlaying = false;
    this.changed();
  }

  /** Pause, and move by whole frames. A stretch that loops is kept. */
  step(frames) {
    const { stretch } = this;
    this.seek(Math.round(this.position) + frames);
    if (this.loops && stretch && this.position >= stretch[0] && this.position <= stretch[1]) this.stretch = stretch;
    this.pause();
  }

  changed() {
    if (this.isTickDue) return;
    this.isTickDue = true;
    requestAnimationFrame((time) => {
      this.isTickDue = false;
      if (this.isPlaying) this.advance(Math.min((time - (this.lastTime ?? time)) / 1000, LONGEST_TICK_SECONDS));
      this.lastTime = time;
      this.onChange();
      if (this.isPlaying) this.changed();
    });
  }

  advance(seconds) {
    const [first, last] = this.stretch ?? [0, this.reel.length - 1];
    if (this.position < last) {
      this.position = Math.min(this.position + seconds * this.speed * FPS, last);
    } else if (!this.loops) {
      Object.assign(this, { isPlaying: false, stretch: null });
    } else if ((this.waited += seconds) >= LOOP_PAUSE_SECONDS) {
      Object.assign(this, { position: first, waited: 0 });
    }
  }
}
