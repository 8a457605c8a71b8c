// The review page: it joins the cards to the stage, and saves the review.

const LEAD_IN_FRAMES = SPLICE_FRAMES / 2;
const SENTENCE_MARGIN_FRAMES = framesIn(0.35);

class ReviewPage {
  constructor() {
    this.sentences = DATA.sentences.map((sentence, index) => new Sentence(sentence, index));
    this.cards = this.sentences.map((sentence) => new Card(sentence, this));
    for (const card of this.cards) byId("sentences").append(card.element);
    this.stage = new Stage({
      onFrame: () => {
        this.follow();
        return this.watched ? null : this.current;
      },
      onSkip: (by) => this.skip(by),
      onLoop: () => (this.watched ? this.player.playStretch(0, Infinity) : this.skip(0)),
    });
    this.player = this.stage.player;
    this.take = cutTake(this.sentences);
    this.player.load(this.take);
    // The take's sign that is playing or was last played, and the button of a choice that plays in the take's place.
    this.current = this.take.signs[0];
    this.watched = null;
    this.hasUnkeptWork = false;
    this.showNotes();
    this.showTally();
    this.connect();
  }

  get card() {
    return this.cards[this.current.sentence.index];
  }

  connect() {
    const help = () => byId("help").showModal();
    byId("help-button").addEventListener("click", help);
    byId("save").addEventListener("click", () => this.save());
    const openSign = (focused) => {
      const { position } = this.current;
      if (!this.watched) this.player.pause();
      this.card.open(position, focused);
    };
    onKeys({
      "?": help,
      ArrowUp: () => this.skipSentence(-1),
      ArrowDown: () => this.skipSentence(1),
      a: () => this.card.judge(APPROVED),
      w: () => this.card.judge(NEEDS_WORK),
      c: () => openSign("textarea"),
      v: () => openSign(),
      n: () => this.card.writeNote(),
      g: () => this.card.open("glosses"),
      Escape: () => {
        this.openCard?.close();
        if (isTyping()) document.activeElement.blur();
      },
    });
    document.addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && event.key === "s") {
        event.preventDefault();
        this.save();
      }
    });
    document.addEventListener("work", ({ detail }) => {
      this.hasUnkeptWork ||= !detail.isKept;
      byId("storage-alert").hidden = !this.hasUnkeptWork;
      this.showTally();
    });
    addEventListener("beforeunload", (event) => this.hasUnkeptWork && event.preventDefault());
    // The page may be open twice, and neither copy may save over the other's work.
    addEventListener("storage", ({ key }) => {
      const card = key?.startsWith(STORAGE_PREFIX) && this.cards[key.slice(STORAGE_PREFIX.length)];
      if (!card) return;
      card.close();
      card.sentence.recall();
      card.show();
      this.recut();
      this.showTally();
    });
  }

  showNotes() {
    const notes = byId("take-notes");
    notes.hidden = !DATA.notes.length;
    notes.querySelector("summary").textContent = `${counted(DATA.notes.length, "note")} on this take`;
    notes.querySelector("ul").append(...DATA.notes.map((note) => element("li", { dir: "auto" }, note)));
  }

  showTally() {
    const count = (status) => this.sentences.filter((sentence) => sentence.work.status === status).length;
    const [approved, rejected] = [count(APPROVED), count(NEEDS_WORK)];
    Object.assign(byId("progress"), { max: this.sentences.length, value: approved });
    const toMend = rejected ? `, ${rejected} ${rejected === 1 ? "needs" : "need"} work` : "";
    byId("tally").textContent = `${approved} of ${this.sentences.length} approved${toMend}`;
  }

  /** Bring the caption and the cards up to the player's position. */
  follow() {
    if (this.watched) return;
    const { take, player } = this;
    // A stretch begins before its first sign and ends after its last, and neither neighbour is then the current sign.
    const [first, last] = this.played?.holds(player.position) ? this.played.indices : [0, take.signs.length - 1];
    const entry = take.signs[clamp(take.signIndexAt(player.position + LEAD_IN_FRAMES), first, last)];
    if (entry === this.shown) return;
    const before = this.card;
    this.current = this.shown = entry;
    before.follow(null);
    this.card.follow(entry);
    const cue = CUES[entry.sign.spec.cue] ?? CUES[entry.sentence.pickedSigns()[0].spec.cue];
    const text = cue?.text ?? (entry.sentence.record.text || writeTyped(entry.sentence.signs()));
    const speaker = cue?.speaker ? [element("b", {}, `${cue.speaker}: `)] : [];
    byId("caption").replaceChildren(...speaker, ...englishNodes(text, cue || entry.sentence.record.text ? this.signsNear(entry, cue) : []));
    followEnglish(byId("caption"), entry.sign);
    if (before !== this.card && !isTyping()) this.card.element.scrollIntoView({ block: "nearest" });
  }

  /** The signs that may stand for a caption's words. A cue may show more than one sentence. */
  signsNear({ sentence }, cue) {
    const near = cue ? this.sentences.slice(Math.max(sentence.index - 3, 0), sentence.index + 4) : [sentence];
    return near.flatMap((other) => other.pickedSigns());
  }

  /** Play the take's signs from one index to another, with some frames before and after. */
  playSigns(first, last, margin) {
    this.stopWatching();
    const { signs } = this.take;
    const [start, end] = [signs[first].start - margin, signs[last].end - 1 + margin];
    this.played = { indices: [first, last], holds: (position) => position >= start && position <= end };
    this.player.playStretch(start, end);
    this.follow();
  }

  indexOf(sentence, position = 0) {
    return this.take.signs.findIndex((entry) => entry.sentence === sentence) + position;
  }

  playSign(sentence, position) {
    const index = this.indexOf(sentence, position);
    this.playSigns(index, index, Math.ceil(LEAD_IN_FRAMES));
  }

  playSentence(sentence) {
    const first = this.indexOf(sentence);
    this.playSigns(first, first + sentence.signs().length - 1, SENTENCE_MARGIN_FRAMES);
  }

  skip(by) {
    const { signs } = this.take;
    const { sentence, position } = signs[clamp(signs.indexOf(this.current) + by, 0, signs.length - 1)];
    if (by && typeof this.openCard?.opened === "number") this.cards[sentence.index].open(position);
    this.playSign(sentence, position);
  }

  skipSentence(by) {
    const sentence = this.sentences[clamp(this.current.sentence.index + by, 0, this.sentences.length - 1)];
    this.openCard?.close();
    this.playSentence(sentence);
    this.card.element.querySelector("button").focus({ preventScroll: true });
  }

  /** Play some signs on their own, in the take's place. */
  watch(signs, button) {
    if (!this.watched) this.positionInTake = this.player.position;
    this.watched?.setAttribute("aria-pressed", false);
    this.watched = button;
    button.setAttribute("aria-pressed", true);
    this.player.load(reelFromRest(signs.map((sign) => ({ label: nameOf(sign), frames: sign.frames }))));
    this.player.playStretch(0, Infinity);
    const back = element("button", { onclick: () => this.stopWatching() }, "Back to the sentence");
    byId("caption").replaceChildren(element("b", {}, signs.map(nameOf).join(" ")), " on its own  ", back);
  }

  stopWatching() {
    if (!this.watched) return;
    this.watched.setAttribute("aria-pressed", false);
    this.watched = this.shown = null;
    this.player.load(this.take, this.positionInTake);
    this.player.pause();
  }

  /** A card is about to open a drawer. Only one is open at a time. */
  opening(card) {
    if (this.openCard !== card) this.openCard?.close();
    this.stopWatching();
    this.openCard = card;
  }

  /** Make the take's reel again after a change, and wait at the current sentence. */
  recut() {
    this.stopWatching();
    const sentence = (this.openCard?.opened ?? null) === null ? this.current.sentence : this.openCard.sentence;
    this.take = cutTake(this.sentences);
    this.played = null;
    this.player.load(this.take, this.take.signs[this.indexOf(sentence)].start);
    this.player.pause();
    this.follow();
  }

  save() {
    const address = URL.createObjectURL(new Blob([savedReview(this.sentences)], { type: "application/json" }));
    element("a", { href: address, download: `${DATA.title}-review.json` }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
    this.hasUnkeptWork = false;
  }
}

new ReviewPage();
