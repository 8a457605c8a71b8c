// Finding signs by meaning, in the order of glos_core/pages/lookup.py. A word that is only begun is found too.

const searchKey = (text) => (text.toLowerCase().replaceAll("’", "'").match(/[\p{L}\p{N}]+(?:'[\p{L}\p{N}]+)*/gu) ?? []).join(" ");

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const SIGNS = new Map(DATA.signs.map(([gloss, meaning, variants]) => {
  const keys = { nameKey: ` ${searchKey(gloss)} `, meaningKey: ` ${searchKey(meaning.replace(/\(.*?\)/g, ""))} ` };
  return [gloss, { gloss, meaning, variants, ...keys }];
}));
const SENSES = DATA.senses.map(([english, wordClass, glosses, isUsual]) => ({ english, wordClass, glosses, isUsual }));
const SENSES_BY_KEY = grouped(SENSES, (sense) => searchKey(sense.english));
const SENSES_BY_GLOSSES = grouped(SENSES, (sense) => sense.glosses);
const IRREGULAR = new Map(DATA.irregular);
const ENDINGS = [[/s$/, ""], [/es$/, ""], [/ie[sd]$/, "y"], [/(ed|ing|er|est)$/, "e"], [/(ed|ing|est)$/, ""], [/(.)\1(ed|ing|er|est)$/, "$1"]];

/** The key, and then the entries of which it may be a form: "give up" for "gave up". */
function dictionaryForms(key) {
  const [first, ...rest] = key.split(" ");
  const stems = [IRREGULAR.get(first), ...ENDINGS.map(([ending, restored]) => first.replace(ending, restored))];
  const forms = stems.filter((stem) => stem?.length > 1).map((stem) => [stem, ...rest].join(" "));
  return [...new Set([key, ...forms.filter((form) => SENSES_BY_KEY.has(form))])];
}

/** The signs and paraphrases that the text finds, the best first. No text finds every sign, with numbers last. */
function search(text) {
  const key = searchKey(text);
  const signs = [...SIGNS.values()];
  const where = (test) => signs.filter(test).map((sign) => sign.gloss);
  if (!key) return text.trim() ? [] : [...where((sign) => !/^\d/.test(sign.gloss)), ...where((sign) => /^\d/.test(sign.gloss))];
  const forms = dictionaryForms(key);
  const meant = (form) => {
    const merit = (sense) => 2 * sense.isUsual + ` ${searchKey(sense.glosses)} `.includes(` ${form} `);
    return [...(SENSES_BY_KEY.get(form) ?? [])].sort((a, b) => merit(b) - merit(a)).map((sense) => sense.glosses);
  };
  const found = [
    ...where((sign) => sign.nameKey === ` ${key} `),
    ...forms.flatMap(meant),
    ...where((sign) => forms.some((form) => sign.nameKey.includes(` ${form} `))),
    ...where((sign) => forms.some((form) => sign.meaningKey.includes(` ${form} `))),
    ...where((sign) => sign.nameKey.startsWith(` ${key}`)),
  ];
  if (!found.length) found.push(...[...SENSES_BY_KEY.keys()].filter((form) => form.startsWith(key)).flatMap(meant));
  return [...new Set(found)];
}
