// Text as search terms, exactly as catalog/render/search/words.py makes them.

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
  return [...wordsOf(name), ...wordsOf(name.replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$& "))];
}

/** @param {string} name */
function squashName(name) {
  return [...(foldText(name).match(WORD_RUN)?.join("") ?? name.trim())].slice(0, LONGEST_TERM).join("");
}

/** `orders` also finds `order`, and `country` and `countries` find each other. @param {string} word */
function otherFormOf(word) {
  if (/^[a-z]{3,}ies$/.test(word)) return `${word.slice(0, -3)}y`;
  if (/^[a-z]{2,}[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /^[a-z]{2,}[^s]s$/.test(word) ? word.slice(0, -1) : word;
}

/** @param {string[]} found @param {string} word */
function hasWord(found, word) {
  const form = otherFormOf(word);
  return found.some((other) => other.startsWith(word) || other === form);
}

/** A letter added, dropped or changed, or two swapped. @param {string} a @param {string} b */
function isOneTypoApart(a, b) {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  /** @param {number} inA @param {number} inB */
  const restIsEqual = (inA, inB) => a.slice(at + inA) === b.slice(at + inB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restIsEqual(2, 2);
  return isSwap || restIsEqual(1, 1) || restIsEqual(0, 1) || restIsEqual(1, 0);
}

/**
 * @param {string} text
 * @param {string} kind
 * @param {SearchAbout} about
 * @returns {SearchQuery}
 */
function parseQuery(text, kind, about) {
  const all = [...new Set(wordsOf(text, true))];
  const telling = all.filter((word) => !about.stopWords.includes(word));
  const parts = text.split(".").filter((part) => wordsOf(part).length);
  const words = (telling.length ? telling : all).slice(0, 12);
  return { text, kind, about, whole: squashName(text), parts: parts.map(squashName), words };
}
