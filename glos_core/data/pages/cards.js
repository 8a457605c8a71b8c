// One sentence's card: its English, its signs, and the reviewer's verdict.

const CUES = DATA.timeline.cues;

/** How a sign's motion came about, where a reviewer should know. */
function sourceMarks(sign) {
  if (sign.spec.gloss.startsWith(SPELLING_PREFIX)) return ["spelled"];
  return sign.source && sign.source !== "recorded" ? [sign.source] : [];
}

class Card {
  /** `page` plays what the card asks for, and hears of its changes. */
  constructor(sentence, page) {
    Object.assign(this, { sentence, page });
    // What is open: a sign's position, "glosses", or null.
    this.opened = null;
    this.signRow = element("div.signs", { translate: "no" });
    this.drawer = element("div", { hidden: "" });
    this.note = textField("Note on this sentence", "", (notes) => sentence.change({ notes }));
    this.approve = element("button.approve", { title: "Approve (A)", onclick: () => this.judge(APPROVED) }, "Approve");
    this.reject = element("button.reject", { title: "Needs work (W)", onclick: () => this.judge(NEEDS_WORK) }, "Needs work");
    this.retypeButton = element("button.quiet", { title: "Retype the glosses (G)", onclick: () => this.open("glosses") }, "Retype");
    const noteButton = element("button.quiet", { title: "Write a note (N)", onclick: () => this.writeNote() }, "Note");
    const signs = sentence.pickedSigns();
    this.element = element(
      "li.card",
      {},
      this.about(signs),
      sentence.record.text && element("p.english", { dir: "auto" }, englishNodes(sentence.record.text, signs)),
      this.signRow,
      this.leftOut(),
      this.drawer,
      this.note,
      element("div.actions", {}, this.approve, this.reject, noteButton, this.retypeButton),
    );
    this.show();
  }

  about(signs) {
    const number = this.sentence.index + 1;
    const cues = [...new Set(signs.map((sign) => CUES[sign.spec.cue]))].filter(Boolean);
    const speakers = [...new Set(cues.map((cue) => cue.speaker))].filter(Boolean).join(", ");
    const overrun = Math.max(0, ...cues.map((cue) => cue.overrun));
    return element(
      "div.about.faint",
      {},
      element("button", { "aria-label": `Play sentence ${number}`, onclick: () => this.page.playSentence(this.sentence) }, `▸ ${number}`),
      cues.length && element("span", {}, `${clockTime(cues[0].start)} – ${clockTime(cues.at(-1).end)}`),
      speakers && element("b", { dir: "auto" }, speakers),
      overrun && tag("late", `ends ${overrun.toFixed(1)} s late`),
    );
  }

  /** In subtitles, a speaker's label is shown with the times, and not here. */
  leftOut() {
    const pieces = this.sentence.leftOut.filter(({ kind }) => kind !== "speaker" || !CUES.length).map(({ text, kind }) => (
      element("span", {}, element("bdi", {}, text), " ", element("span.faint", {}, `(${kind})`))
    ));
    return pieces.length && element("div.pieces", {}, tag("left-out", "left out"), pieces);
  }

  show() {
    const { notes } = this.sentence.work;
    this.note.querySelector("textarea").value = notes;
    this.note.hidden = !notes;
    this.showStatus();
    this.showSigns();
  }

  showStatus() {
    for (const [status, button] of [[APPROVED, this.approve], [NEEDS_WORK, this.reject]]) {
      button.setAttribute("aria-pressed", this.sentence.work.status === status);
      this.element.classList.toggle(status, this.sentence.work.status === status);
    }
  }

  showSigns() {
    const chips = this.sentence.signs().map((sign, position) => {
      const { words, substituted, doubtful, chosen } = sign.spec;
      const flags = { substituted, doubtful, chosen, comment: this.sentence.work.comments[sign.key]?.trim() };
      const marks = [...sourceMarks(sign), ...Object.keys(flags).filter((mark) => flags[mark])];
      return element(
        sign.frames ? "button.sign" : "button.sign.unshown",
        { "aria-expanded": this.opened === position, onclick: () => this.toggleSign(position) },
        element("b", {}, nameOf(sign), sign.punctuation.replace(/^[^?,]$/, "")),
        this.sentence.record.text && words && element("small", { dir: "auto" }, words),
        element("span.tags", {}, marks.map((mark) => tag(mark)), !sign.frames && tag("new", "not shown")),
      );
    });
    this.signRow.replaceChildren(...chips);
    this.follow(this.current);
  }

  /** Light up the reel's sign that is playing, or with none, nothing. */
  follow(entry) {
    this.current = entry;
    this.element.classList.toggle("current", Boolean(entry));
    [...this.signRow.children].forEach((chip, position) => chip.classList.toggle("current", position === entry?.position));
    followEnglish(this.element, entry?.sign);
  }

  judge(status) {
    this.sentence.change({ status: this.sentence.work.status === status ? "" : status });
    this.showStatus();
  }

  writeNote() {
    this.note.hidden = false;
    this.note.querySelector("textarea").focus();
  }

  toggleSign(position) {
    if (this.opened === position) return this.close();
    this.open(position);
    this.page.playSign(this.sentence, position);
  }

  /** Open a sign by its position, or "glosses". The focus goes to the first match of `focused` in the drawer. */
  open(what, focused = what === "glosses" ? "textarea" : ".watch") {
    this.page.opening(this);
    this.opened = what;
    this.showSigns();
    this.drawer.replaceChildren(what === "glosses" ? glossesDrawer(this) : signDrawer(this, this.sentence.signs()[what]));
    this.drawer.hidden = false;
    (this.drawer.querySelector(focused) ?? this.drawer.querySelector("button")).focus({ preventScroll: true });
    this.drawer.scrollIntoView({ block: "nearest" });
  }

  close() {
    if (this.opened === null) return;
    const [was, hadFocus] = [this.opened, this.element.contains(document.activeElement)];
    this.opened = null;
    this.drawer.hidden = true;
    this.drawer.replaceChildren();
    this.showSigns();
    this.page.stopWatching();
    if (hadFocus) (this.signRow.children[was] ?? this.retypeButton).focus({ preventScroll: true });
  }

  /** Choose among a word's choices, and play the sentence with it. `row` is the one whose button was pressed. */
  pick(wordIndex, choiceIndex, row) {
    this.sentence.pick(wordIndex, choiceIndex);
    this.page.recut();
    const position = Math.max(this.sentence.signs().findIndex((sign) => sign.wordIndex === wordIndex), 0);
    this.open(position, `.choice:nth-of-type(${row + 2}) .use`);
    this.page.playSentence(this.sentence);
  }

  retype(text) {
    this.sentence.retype(text);
    this.page.recut();
    this.showSigns();
  }
}
