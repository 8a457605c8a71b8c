// The screen and its controls, as stage.html lays them out.

const RADIANS_A_PIXEL = 0.008;
const RADIANS_A_KEY = 0.15;
const [NEAREST_REACH, FARTHEST_REACH] = [0.15, 1];

class Stage {
  /**
   * The page that it stands on gives three functions:
   * onFrame() follows the player, and may return the reel's sign to name on the screen.
   * onSkip(by) goes to a neighbouring sign. onLoop() starts to loop.
   */
  constructor({ onFrame, onSkip, onLoop }) {
    this.canvas = byId("view");
    this.camera = { ...VIEWS.front };
    this.player = new Player(() => this.show(onFrame()));
    this.connectTransport(onSkip, onLoop);
    this.connectCamera();
    this.loadSigner();
  }

  async loadSigner() {
    const message = byId("screen-message");
    try {
      const { signer, frames } = DATA.footage;
      this.view = new View(this.canvas, new Body(await unpackedSigner(signer), await unpackedFrames(frames)));
    } catch (error) {
      message.textContent = `This browser cannot show the signer (${error.message}). Open the file in a newer one.`;
      return;
    }
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.view.prepare();
      this.redraw();
    });
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    this.redraw();
    message.hidden = true;
  }

  redraw() {
    this.drawn = null;
    this.player.changed();
  }

  show(named) {
    const { reel, position, isPlaying, loops } = this.player;
    if (this.view && (this.drawn?.reel !== reel || this.drawn.position !== position)) {
      this.view.body.pose(reel.blendAt(position));
      this.view.draw(this.camera);
      this.drawn = { reel, position };
    }
    const sign = named ?? reel.signs[reel.signIndexAt(position + SPLICE_FRAMES / 2)];
    byId("gloss").textContent = sign && position < sign.end + 2 * SPLICE_FRAMES ? sign.label : "";
    byId("clock").textContent = `${clockTime(position / FPS)} / ${clockTime((reel.length - 1) / FPS)}`;
    Object.assign(byId("seek"), { max: reel.length - 1, value: Math.round(position) });
    byId("seek").setAttribute("aria-valuetext", clockTime(position / FPS));
    byId("play").classList.toggle("playing", isPlaying);
    byId("play").setAttribute("aria-label", isPlaying ? "Pause" : "Play");
    byId("loop").setAttribute("aria-pressed", loops);
  }

  connectTransport(onSkip, onLoop) {
    const { player } = this;
    const speed = byId("speed");
    const togglePlay = () => {
      if (player.isPlaying) player.pause();
      else if (player.loops && !player.stretch) onLoop();
      else player.play();
    };
    const toggleLoop = () => {
      player.loops = !player.loops;
      if (player.loops) onLoop();
      else player.seek(player.position);
    };
    const changeSpeed = (by) => {
      speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1);
      player.speed = Number(speed.value);
    };
    const controls = [
      ["play", togglePlay, " ", "k"],
      ["loop", toggleLoop, "l"],
      ["previous", () => onSkip(-1), "ArrowLeft"],
      ["next", () => onSkip(1), "ArrowRight"],
      ["step-back", () => player.step(-1), ","],
      ["step-on", () => player.step(1), "."],
    ];
    for (const [id, action, ...keys] of controls) {
      byId(id).addEventListener("click", action);
      onKeys(Object.fromEntries(keys.map((key) => [key, action])));
    }
    onKeys({ "-": () => changeSpeed(-1), "+": () => changeSpeed(1), "=": () => changeSpeed(1) });
    speed.addEventListener("change", () => changeSpeed(0));
    changeSpeed(0); // a browser may have kept the choice through a reload
    byId("seek").addEventListener("input", (event) => {
      player.loops = false;
      player.seek(Number(event.target.value));
    });
  }

  connectCamera() {
    const { canvas } = this;
    document.querySelectorAll("[data-view]").forEach((button, index) => {
      const look = () => this.moveCamera(VIEWS[button.dataset.view], button);
      button.addEventListener("click", look);
      onKeys({ [index + 1]: look });
    });
    canvas.addEventListener("keydown", (event) => {
      const turn = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
      if (turn && !event.altKey) {
        event.preventDefault();
        this.turn(turn[0] * RADIANS_A_KEY, turn[1] * RADIANS_A_KEY);
      }
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 400));
    }, { passive: false });

    // One pointer turns the view, and two pinch it.
    const pointers = new Map();
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
    canvas.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("mousedown", (event) => event.preventDefault()); // the arrow keys keep their use
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      const other = [...pointers.values()].find((pointer) => pointer !== before);
      if (other) this.zoom(gap(before, other) / gap(event, other));
      else this.turn((before.clientX - event.clientX) * RADIANS_A_PIXEL, (event.clientY - before.clientY) * RADIANS_A_PIXEL);
      pointers.set(event.pointerId, event);
    });
  }

  turn(yaw, pitch) {
    this.moveCamera({ yaw: this.camera.yaw + yaw, pitch: clamp(this.camera.pitch + pitch, -0.5, 1.3) });
  }

  zoom(factor) {
    this.moveCamera({ reach: clamp(this.camera.reach * factor, NEAREST_REACH, FARTHEST_REACH) });
  }

  moveCamera(changes, pressed = null) {
    Object.assign(this.camera, changes);
    for (const button of document.querySelectorAll("[data-view]")) button.setAttribute("aria-pressed", button === pressed);
    this.redraw();
  }
}
