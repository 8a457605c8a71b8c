// The dictionary page: a list of signs, of which one is open and plays.

const ENTRIES_AT_ONCE = 60;
const MOST_WORDS = 40;

/** The signs of a paraphrase, with a letter for each of a spelled word's. */
const signsOf = (glosses) => glosses.split(" ").flatMap((gloss) => SIGNS.get(gloss) ?? [...gloss.slice("fs-".length)].map((letter) => SIGNS.get(letter)));
const sourcesOf = (signs) => [...new Set(signs.flatMap((sign) => sign.variants.map((variant) => variant.source)))];

class DictionaryPage {
  constructor() {
    this.stage = new Stage({
      onFrame: () => {},
      onSkip: (by) => this.skip(by),
      onLoop: () => this.player.playStretch(0, Infinity),
    });
    this.player = this.stage.player;
    this.player.load(reelFromRest([]));
    for (const source of sourcesOf([...SIGNS.values()]).sort()) {
      byId("source").append(element("option", { value: source }, source[0].toUpperCase() + source.slice(1)));
    }
    const field = byId("search");
    field.value ||= DATA.search;
    field.addEventListener("input", () => this.find());
    field.addEventListener("keydown", ({ key }) => (key === "Enter" || key === "ArrowDown") && setTimeout(() => this.skip(0)));
    byId("source").addEventListener("change", () => this.find());
    byId("more").addEventListener("click", () => this.showMore());
    new IntersectionObserver(([more]) => more.isIntersecting && this.showMore()).observe(byId("more"));
    onKeys({ "/": () => field.select(), ArrowUp: () => this.skip(-1), ArrowDown: () => this.skip(1) });
    this.find();
  }

  /** List what the search finds, and open the first without playing it. */
  find() {
    const source = byId("source").value;
    this.found = search(byId("search").value).filter((glosses) => !source || sourcesOf(signsOf(glosses)).includes(source));
    byId("tally").textContent = counted(this.found.length, "sign");
    byId("nothing").hidden = this.found.length > 0;
    byId("entries").replaceChildren();
    byId("list").scrollTop = 0;
    this.showMore();
    if (this.found.length) this.open(0, false);
  }

  showMore() {
    const entries = byId("entries");
    const shown = entries.children.length;
    entries.append(...this.found.slice(shown, shown + ENTRIES_AT_ONCE).map((glosses, offset) => this.entry(glosses, shown + offset)));
    byId("more").hidden = entries.children.length >= this.found.length;
  }

  entry(glosses, index) {
    const sign = SIGNS.get(glosses);
    const tags = sign ? sourcesOf([sign]).map((source) => tag(source)) : [tag(glosses.includes(" ") ? "paraphrase" : "spelled")];
    const button = element(
      "button.entry",
      { "aria-expanded": false, onclick: () => this.open(index, true) },
      element("b", { translate: "no" }, glosses),
      tags,
      sign?.variants.length > 1 && tag("count", counted(sign.variants.length, "variant")),
      element("span.meaning", {}, this.meaning(glosses)),
    );
    return element("li.card", {}, button);
  }

  meaning(glosses) {
    return SIGNS.get(glosses)?.meaning || [...new Set(SENSES_BY_GLOSSES.get(glosses)?.map((sense) => sense.english))].join(", ");
  }

  open(index, plays) {
    this.card?.classList.remove("current");
    this.card?.querySelector(".details").remove();
    this.card?.firstChild.setAttribute("aria-expanded", false);
    if (index >= byId("entries").children.length) this.showMore();
    const glosses = this.found[index];
    const buttons = (SIGNS.get(glosses)?.variants ?? []).map(({ source, details }, variant) => element(
      "button",
      { onclick: () => this.load(glosses, variant, true) },
      `▸ ${variant ? `${glosses}#${variant + 1}` : glosses}`,
      element("small", {}, details ? `${source}: ${details}` : source),
    ));
    const classes = grouped(SENSES_BY_GLOSSES.get(glosses) ?? [], (sense) => sense.wordClass);
    const words = [...classes].map(([wordClass, senses]) => {
      const english = [...new Set(senses.map((sense) => sense.english))];
      return element("p", {}, tag("class", wordClass), " ", english.slice(0, MOST_WORDS).join(", "), english.length > MOST_WORDS && "…");
    });
    this.index = index;
    this.card = byId("entries").children[index];
    this.card.classList.add("current");
    this.card.firstChild.setAttribute("aria-expanded", true);
    this.card.append(element("div.details", {}, element("div.variants", { translate: "no" }, buttons), element("div", {}, words)));
    this.card.scrollIntoView({ block: "nearest" });
    this.load(glosses, 0, plays);
  }

  load(glosses, variant, plays) {
    const label = variant ? `${glosses}#${variant + 1}` : glosses;
    const signs = signsOf(glosses);
    const reel = reelFromRest(signs.map((sign) => ({ label: signs.length > 1 ? sign.gloss : label, frames: sign.variants[variant].frames })));
    this.card.querySelectorAll(".variants button").forEach((button, index) => button.setAttribute("aria-pressed", index === variant));
    byId("caption").replaceChildren(element("b", {}, label), " ", this.meaning(glosses));
    this.player.load(reel);
    if (plays) this.player.playStretch(0, Infinity);
    else this.player.pause();
  }

  skip(by) {
    if (!this.found.length) return;
    this.open(clamp(this.index + by, 0, this.found.length - 1), true);
    this.card.firstChild.focus({ preventScroll: true });
  }
}

new DictionaryPage();
