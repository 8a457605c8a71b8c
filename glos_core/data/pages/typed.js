// Typed glosses, read just far enough to check and to show them. glos_core/language/glosses.py has the last word.

const SPELLING_PREFIX = "fs-";
const LONGEST_WORD = 100;
const VARIANT_COUNTS = DATA.variants && new Map(Object.entries(DATA.variants));
const PUNCTUATION = { "。": ".", "…": ",", "—": ",", "、": ",", ";": ",", "\n": "." };

/** The signs of a text. Each has `typed`, `punctuation`, `gloss`, `variant`, and a `fault` that may be empty. */
function readTyped(text) {
  const plain = text.replace(/[。…—、;\n]/g, (mark) => PUNCTUATION[mark]).normalize("NFKC").replace(/[‘’]/g, "'");
  const signs = [];
  for (const [piece] of plain.matchAll(/[.,?!]|(?:[^\s.,?!"“”«»]|(?<=\d)[.,](?=\d))+/g)) {
    if (!/^\p{P}+$/u.test(piece)) signs.push(readSign(piece));
    else if (signs.length && ".,?!".includes(piece) && ",".includes(signs.at(-1).punctuation)) signs.at(-1).punctuation = piece;
  }
  return signs;
}

function readSign(typed) {
  const { places, moods, manners } = DATA.typing;
  const [, name, variant = "1", place, after] = typed.match(/^(.[^#@+]*)(?:#(\d+))?(?:@([^+]*))?(.*)$/);
  const gloss = name.toUpperCase().replace(/^FS-/, SPELLING_PREFIX);
  const variantCount = VARIANT_COUNTS?.get(gloss);
  const isSpelled = gloss.startsWith(SPELLING_PREFIX) || (Boolean(VARIANT_COUNTS) && !variantCount);
  const isManner = (manner) => manners.includes(manner) || moods.includes(manner.replace(/:(100|\d\d?)$/, ""));
  const isPlace = new RegExp(`^(?=.)(${places.join("|")})?(>(${places.join("|")}))?$`, "i");
  const letters = gloss.replace(SPELLING_PREFIX, "").normalize("NFD").replace(/[\p{P}\p{M}]/gu, "");
  const unspellable = VARIANT_COUNTS?.has("A") && [...letters].find((letter) => !/\d/.test(letter) && !VARIANT_COUNTS.has(letter));

  let fault = "";
  if (VARIANT_COUNTS?.has(typed)) fault = "";
  else if (/\d[.,:/]\d|^-\d/.test(name)) fault = `“${typed}” is not a gloss. Type its signs, as in THREE POINT FIVE.`;
  else if (place !== undefined && !isPlace.test(place)) fault = `“${typed}” names no place. After @, use ${places.join(", ")}.`;
  else if (after && !(after.startsWith("+") && after.slice(1).split("+").every(isManner))) {
    fault = `“${after}” cannot follow a gloss. After +, use ${[...manners, ...moods].join(", ")}.`;
  } else if (Number(variant) < 1 || Number(variant) > (variantCount ?? 999)) fault = `${gloss} has no variant ${variant}.`;
  else if (isSpelled && (unspellable || !letters || letters.length > LONGEST_WORD)) fault = `“${typed}” cannot be spelled.`;
  return { typed: gloss + typed.slice(name.length), punctuation: "", gloss, variant: Number(variant), isSpelled, fault };
}

/** A sign's typed form without its manners, as in GIVE#2@me>you. */
const nameOf = (sign) => sign.typed.replace(/\+[a-z].*$/, "");

const writeTyped = (signs) => signs.flatMap((sign) => [sign.typed, sign.punctuation]).filter(Boolean).join(" ");

/** For each of `after`, the index of the same value in `before`, or -1. As many as can be are paired, in order. */
function pairedInOrder(before, after) {
  const pairs = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      pairs[i][j] = before[i] === after[j] ? pairs[i + 1][j + 1] + 1 : Math.max(pairs[i + 1][j], pairs[i][j + 1]);
    }
  }
  const indices = after.map(() => -1);
  for (let i = 0, j = 0; i < before.length && j < after.length; ) {
    if (before[i] === after[j]) indices[j++] = i++;
    else if (pairs[i + 1][j] >= pairs[i][j + 1]) i++;
    else j++;
  }
  return indices;
}
