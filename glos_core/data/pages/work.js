// The reviewer's work on each sentence: how the browser keeps it, what it does to the signs, and the saved file.

const STORAGE_PREFIX = `glos-review ${DATA.id} `;
const [APPROVED, NEEDS_WORK] = ["approved", "needs-work"];

// Footage for a sign that is typed anew: any that the page has of that sign.
const FOOTAGE_BY_TYPED = new Map(
  DATA.sentences
    .flatMap((sentence) => sentence.words.flatMap((word) => [word, ...word.choices].flatMap((choice) => choice.signs)))
    .flatMap((sign) => [[nameOf(sign), sign], [sign.typed, sign]]),
);

class Sentence {
  constructor({ record, words, leftOut }, index) {
    Object.assign(this, { record, words, leftOut, index });
    const comments = words.flatMap((word, wordIndex) =>
      word.signs.flatMap((sign, position) => (sign.spec.comment ? [[`${wordIndex}:${position}`, sign.spec.comment]] : [])),
    );
    // picks: the index of each word's choice, by the word's. comments: by a sign's `key`.
    this.untouched = { status: record.status ?? "", notes: record.notes ?? "", retyped: "", picks: {}, comments: Object.fromEntries(comments) };
    this.recall();
  }

  /** Take up the work that the browser has kept. */
  recall() {
    this.work = structuredClone(this.untouched);
    try {
      Object.assign(this.work, JSON.parse(localStorage.getItem(STORAGE_PREFIX + this.index)));
    } catch {
      // The page says so at the first change, when it cannot be kept either.
    }
  }

  /** Change the work, and have the browser keep it. */
  change(changes) {
    Object.assign(this.work, changes);
    let isKept = true;
    try {
      localStorage.setItem(STORAGE_PREFIX + this.index, JSON.stringify(this.work));
    } catch {
      isKept = false;
    }
    document.dispatchEvent(new CustomEvent("work", { detail: { isKept } }));
  }

  /** Its signs with the reviewer's choices, before any retyping. Each gains its `wordIndex` and a `key`. */
  pickedSigns() {
    return this.words.flatMap((word, wordIndex) =>
      (word.choices[this.work.picks[wordIndex]] ?? word).signs.map((sign, position) => (
        { ...sign, wordIndex, key: `${wordIndex}:${position}` }
      )),
    );
  }

  /** Its signs as they now stand. One that was typed anew has no `key`, and may have no `frames`. */
  signs() {
    const picked = this.pickedSigns();
    if (!this.work.retyped) return picked;
    const typed = readTyped(this.work.retyped);
    const kept = pairedInOrder(picked.map((sign) => sign.spec.gloss), typed.map((sign) => sign.gloss));
    return typed.map((sign, position) => {
      const before = picked[kept[position]];
      const shown = before?.typed === sign.typed ? before : FOOTAGE_BY_TYPED.get(sign.typed) ?? FOOTAGE_BY_TYPED.get(nameOf(sign));
      const spec = before?.spec ?? { gloss: sign.isSpelled && !sign.gloss.startsWith(SPELLING_PREFIX) ? SPELLING_PREFIX + sign.gloss : sign.gloss, words: "" };
      return { ...before, ...sign, spec, frames: shown?.frames, source: shown?.source };
    });
  }

  /** Choose among a word's choices, or with null, leave it unchosen. */
  pick(wordIndex, choiceIndex) {
    const word = this.words[wordIndex];
    const { signs } = word.choices[choiceIndex] ?? word;
    const changes = { picks: { ...this.work.picks, [wordIndex]: choiceIndex }, comments: {} };
    // A comment on a sign that goes moves to the word's last sign.
    for (const [key, comment] of Object.entries(this.work.comments)) {
      const [ofWord, position] = key.split(":").map(Number);
      const newKey = ofWord === wordIndex ? `${ofWord}:${Math.min(position, signs.length - 1)}` : key;
      changes.comments[newKey] = [changes.comments[newKey], comment].filter(Boolean).join("\n");
    }
    if (this.work.retyped) {
      const now = this.signs();
      const ofWord = now.filter((sign) => sign.wordIndex === wordIndex);
      const chosen = signs.map((sign) => ({ typed: sign.typed, punctuation: sign === signs.at(-1) ? ofWord.at(-1).punctuation : "" }));
      changes.retyped = writeTyped(now.flatMap((sign) => (sign === ofWord[0] ? chosen : ofWord.includes(sign) ? [] : [sign])));
    }
    this.change(changes);
  }

  /** Take faultless typed glosses in place of its signs. */
  retype(text) {
    const withoutFullStop = (signs) => writeTyped(signs).replace(/ \.$/, "");
    const typed = readTyped(text);
    this.change({ retyped: withoutFullStop(typed) === withoutFullStop(this.pickedSigns()) ? "" : writeTyped(typed) });
  }

  /** Its entry in the saved file's `sentences`, and its entries in `signs`. */
  saved() {
    const { status, notes, retyped, comments } = this.work;
    const { text, line } = this.record;
    const given = Object.entries({ line, status, notes: notes.trim(), retyped }).filter(([, value]) => value);
    const signs = this.pickedSigns().map((sign) => (
      { ...sign.spec, sentence: this.index, comment: comments[sign.key]?.trim() || undefined }
    ));
    return { sentence: { text, ...Object.fromEntries(given) }, signs };
  }
}

/** The review as JSON, which is a timeline that GLOS signs again. Each sentence, sign and cue has a line of its own. */
function savedReview(sentences) {
  const saved = sentences.map((sentence) => sentence.saved());
  const review = { ...DATA.timeline, sentences: saved.map((each) => each.sentence), signs: saved.flatMap((each) => each.signs) };
  const whole = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);
  const entries = Object.entries(review).map(([key, value]) => {
    const json = Array.isArray(value) ? `[${value.map((item) => `\n  ${JSON.stringify(item, whole)}`).join(",")}]` : JSON.stringify(value, whole);
    return `"${key}": ${json}`;
  });
  return `{${entries.join(",\n ")}}\n`;
}
