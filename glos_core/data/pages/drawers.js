// What opens inside a sentence's card: one sign with its choices, or the glosses to retype.

const MEANINGS = new Map(Object.entries(DATA.meanings));
const CHOICE_TITLES = { "as-signed": "as signed", variant: "variant", sense: "other sense" };
const MANNER_TITLES = new Map([
  ["yes-no", "yes-no question"],
  ["wh", "wh-question"],
  ["negation", "head shake"],
  ["as-left", "role shift to the left"],
  ["as-right", "role shift to the right"],
  ["phrase-end", ""],
]);
const MOST_SUGGESTIONS = 8;

function textField(label, value, onInput, selector = "textarea") {
  const field = element(selector, { rows: 2, dir: "auto", oninput: () => onInput(field.value) });
  field.value = value;
  return element("label", {}, label, field);
}

function drawerTop(card, ...content) {
  const close = element("button", { onclick: () => card.close() }, "Close");
  return element("div.top", {}, element("div", {}, ...content), close);
}

function signDrawer(card, sign) {
  const { sentence } = card;
  const { gloss, words, marks = [] } = sign.spec;
  const manners = [...marks, ...sign.typed.slice(nameOf(sign).length).split("+")];
  const manner = [...new Set(manners.map((name) => MANNER_TITLES.get(name) ?? name))].filter(Boolean).join(", ");
  const top = drawerTop(
    card,
    element("h2", { dir: "auto" }, nameOf(sign), sentence.record.text && words && ` for “${words}”`),
    element("p.faint", {}, MEANINGS.get(gloss)),
    element("p.faint", {}, manner && `With: ${manner}`),
  );
  if (!sign.key) {
    return element("div.drawer", {}, top, element("p.faint", {}, "You typed this sign. To comment on it, write a note on the sentence."));
  }
  const comment = textField("Comment on this sign", sentence.work.comments[sign.key] ?? "", (text) => {
    sentence.change({ comments: { ...sentence.work.comments, [sign.key]: text } });
    card.showSigns();
  });
  const rows = sentence.words[sign.wordIndex].choices.map((choice, index) => choiceRow(card, sign.wordIndex, choice, index));
  return element("div.drawer", {}, top, rows, comment);
}

function choiceRow(card, wordIndex, choice, index) {
  const isPicked = card.sentence.work.picks[wordIndex] === index;
  const name = choice.signs.map(nameOf).join(" ");
  const meanings = choice.kind === "variant" ? [] : choice.signs.map((sign) => MEANINGS.get(sign.spec.gloss)).filter(Boolean);
  const watch = element(
    "button.watch",
    { "aria-pressed": false, title: "Watch it", onclick: () => card.page.watch(choice.signs, watch) },
    element("b", {}, `▸ ${name}`),
    tag("kind", CHOICE_TITLES[choice.kind]),
    " ",
    [...new Set(choice.signs.flatMap(sourceMarks))].map((mark) => tag(mark)),
    element("small", {}, meanings.join(" + ")),
  );
  const use = element(
    "button.use",
    { "aria-pressed": isPicked, "aria-label": `Use ${name}`, onclick: () => card.pick(wordIndex, isPicked ? null : index, index) },
    isPicked ? "✓ Chosen" : "Use",
  );
  return element("div.choice", {}, watch, use);
}

/** Faultless glosses are taken as they are typed, so that no work waits on a button. */
function glossesDrawer(card) {
  const { sentence } = card;
  const fault = element("p.fault", { role: "alert" });
  const spelling = element("p.faint");
  const suggestions = element("div.actions");
  const label = textField("Glosses", writeTyped(sentence.signs()), () => take(), "textarea.glosses");
  const field = label.querySelector("textarea");
  Object.assign(field, { spellcheck: false, autocapitalize: "off" });
  field.setAttribute("autocorrect", "off");

  function take() {
    const signs = readTyped(field.value);
    const problem = signs.length ? signs.find((sign) => sign.fault)?.fault : "Type at least one gloss.";
    const unknown = signs.filter((sign) => sign.isSpelled && !sign.gloss.startsWith(SPELLING_PREFIX));
    fault.textContent = problem ? `${problem} Until then, the signs above are kept.` : "";
    field.setAttribute("aria-invalid", Boolean(problem));
    spelling.textContent = unknown.length ? `No sign, so it will be spelled: ${unknown.map((sign) => sign.gloss).join(", ")}` : "";
    suggest();
    if (!problem) card.retype(field.value);
  }

  function suggest() {
    const [begun] = field.value.slice(0, field.selectionStart).match(/[^\s.,?!]*$/);
    const glosses = begun.length > 1 && VARIANT_COUNTS ? [...VARIANT_COUNTS.keys()] : [];
    const complete = (gloss) => {
      field.setRangeText(`${gloss} `, field.selectionStart - begun.length, field.selectionStart, "end");
      field.focus();
      take();
    };
    const offered = glosses.filter((gloss) => gloss.startsWith(begun.toUpperCase())).sort().slice(0, MOST_SUGGESTIONS);
    suggestions.replaceChildren(...offered.map((gloss) => element("button", { onclick: () => complete(gloss) }, gloss)));
  }

  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (!fault.textContent) card.close();
  });
  const undo = () => {
    field.value = writeTyped(sentence.pickedSigns());
    take();
  };
  const hint = "Type fs-ANA to spell, HELLO#2 for a variant, GIVE@me>left for places, and ? after a question.";
  const top = drawerTop(card, element("h2", {}, "Retype the glosses"), element("p.faint", {}, hint));
  const actions = element("div.actions", {}, element("button", { onclick: undo }, "Undo retyping"));
  return element("div.drawer", {}, top, label, suggestions, fault, spelling, actions);
}
