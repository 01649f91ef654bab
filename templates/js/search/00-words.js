// Text as words, exactly as catalog/query/search/words.py makes them.

/** @type {Record<string, string>} */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ł: "l", ı: "i", þ: "th", ς: "σ" };
const WORD_RUN = /[\p{L}\p{N}]+/gu;
const UNSPACED_RUN = /([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)/;
const LONGEST_TERM = 120;

/** @param {string} text */
function foldText(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return bare.replace(/[ßæœøđðłıþς]/g, (letter) => PLAIN_LETTERS[letter]);
}

/**
 * @param {string} text
 * @param {boolean} isQuery In a query, the last character of a run without spaces is already in the pair before it.
 */
function wordsOf(text, isQuery = false) {
  const runs = (foldText(text).match(WORD_RUN) ?? []).flatMap((word) => word.split(UNSPACED_RUN));
  return runs.filter(Boolean).flatMap((run) => {
    if (!UNSPACED_RUN.test(run)) return [run];
    const length = isQuery ? Math.max(1, run.length - 1) : run.length;
    return Array.from({ length }, (_, at) => run.slice(at, at + 2));
  });
}

/** @param {string} name */
function nameWordsOf(name) {
  return wordsOf(name.replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$& "));
}

/** @param {string} name */
function squashName(name) {
  return [...(foldText(name).match(WORD_RUN)?.join("") ?? name.trim())].slice(0, LONGEST_TERM).join("");
}

/** @type {[RegExp, string][] | undefined} */
let wordEndings;

/** @param {SearchRules} rules @param {string} word */
function stemOf(rules, word) {
  wordEndings ??= rules.endings.map(([pattern, replacement]) => [new RegExp(pattern), replacement]);
  return wordEndings.reduce((stem, [ending, replacement]) => stem.replace(ending, replacement), word);
}
