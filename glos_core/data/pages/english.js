// English text whose words know their signs.

const bare = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Whether a sign stands for a word as the text has it. The sign may name only a part of "don't" or of "$3.50". */
function standsFor(sign, word) {
  const parts = [word, ...word.split(/(n['’]t)\b|[^\p{L}\p{N}]+/iu)].filter(Boolean).map(bare).filter(Boolean);
  if (/n['’]t\b|^cannot\b/i.test(word)) parts.push("not");
  return sign.spec.words.split(/\s+/).some((named) => parts.includes(bare(named)));
}

/** The text's nodes. Each word is an element, and one that none of `signs` stands for is marked. */
function englishNodes(text, signs) {
  const namesWords = signs.some((sign) => sign.spec.words);
  return text.split(/(\s+)/).map((piece) => {
    if (!bare(piece)) return piece;
    if (!namesWords || signs.some((sign) => standsFor(sign, piece))) return element("span.word", {}, piece);
    return element("span.unsigned", { title: "No sign of its own" }, piece);
  });
}

/** Light up the words in `parent` that the sign stands for, and no others. */
function followEnglish(parent, sign) {
  for (const word of parent.querySelectorAll(".word")) {
    word.classList.toggle("current", Boolean(sign) && standsFor(sign, word.textContent));
  }
}
