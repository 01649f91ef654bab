// Reads a query as words, and finds the terms that may stand for each. catalog/query/search/terms.py is its twin.

// Words of one family share at least this many letters.
const ROOT = 4;

/** @param {string} term @returns {Promise<SearchPostings | undefined>} */
function postingsOf(term) {
  return CatalogShards.get("search/terms", term);
}

/** @param {SearchRules} rules @param {string} text */
function readWords(rules, text) {
  const typed = wordsOf(text, true);
  const meaningful = typed.filter((word) => !rules.stopWords.includes(word));
  const chosen = [...new Set(meaningful.length ? meaningful : typed)].slice(0, rules.standIns.length);
  return Promise.all(chosen.map((word) => readWord(rules, word, text, rules.standIns[chosen.length - 1])));
}

/**
 * @param {SearchRules} rules
 * @param {string} word
 * @param {string} text
 * @param {number} standIns
 * @returns {Promise<SearchWord>}
 */
async function readWord(rules, word, text, standIns) {
  const typed = wordsOf(text, true);
  const own = stemOf(rules, word);
  const isLast = word === typed.at(-1);
  const pairs = typed.slice(1).flatMap((next, at) => (word === typed[at] || word === next ? [typed[at] + next] : []));
  const [postings, sameStart, ...spellings] = await Promise.all([
    postingsOf(own),
    word.length > 2 || isLast ? speltWords(rules, `>${word.slice(0, ROOT)}`) : [],
    ...pairs.map((pair) => CatalogShards.get("search/spellings", `>${pair}`)),
  ]);
  const terms = new Map(postings ? [[own, 100]] : []);
  const limit = terms.size + standIns;
  const joined = pairs.filter((_, at) => spellings[at]);
  const synonyms = Object.hasOwn(rules.synonyms, own) ? rules.synonyms[own] : [];
  const isKnown = terms.size + joined.length + synonyms.length > 0;
  const relatives = sameStart.filter((other) => other.startsWith(word) || areRelated(own, stemOf(rules, other)));
  // The last word may be half typed, and is then no typo.
  let typos = isKnown || (isLast && sameStart.some((other) => other.startsWith(word))) ? [] : await typosOf(rules, word);
  // A short word with another first letter is as a rule another word, as `rate` is beside `date`.
  if (word.length <= ROOT && !text.includes("_")) typos = typos.filter((other) => word.slice(0, 2).includes(other[0]));
  /** @param {string[]} found @param {number} share */
  const offer = (found, share) => {
    for (const term of found) if (terms.size < limit && !terms.has(term)) terms.set(term, share);
  };
  /** @param {string[]} words */
  const stems = (words) => words.map((other) => stemOf(rules, other));
  offer(stems(joined), 100);
  offer(stems(typos), word.length > ROOT ? rules.typo : rules.shortTypo);
  offer(synonyms, rules.synonym);
  offer(stems(relatives), isKnown || typos.length ? rules.relative : rules.onlyRelative);
  return { typed: word, terms, correction: typos[0] ?? "" };
}

/** @param {string} text */
function reversed(text) {
  return [...text].reverse().join("");
}

/** @param {string} a @param {string} b */
function compareText(a, b) {
  return a < b ? -1 : Number(a > b);
}

/**
 * The words under these keys of the spellings, the commonest first.
 * @param {SearchRules} rules
 * @param {string[]} prefixes
 */
async function speltWords(rules, ...prefixes) {
  const loads = prefixes.map((prefix) => CatalogShards.starting("search/spellings", prefix, rules.mostSpellings));
  const entries = (await Promise.all(loads)).flat();
  const wordAt = (/** @type {string} */ key) => (key[0] === ">" ? key.slice(1) : reversed(key.slice(1)));
  const found = new Map(entries.map(([key, commonness]) => [wordAt(key), commonness]));
  return [...found].sort(([a, inA], [b, inB]) => inB - inA || compareText(a, b)).map(([word]) => word);
}

/** @param {string} a @param {string} b */
function sharedStart(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/** Whether one stem starts with the other, or nearly so if they are long. @param {string} a @param {string} b */
function areRelated(a, b) {
  const shorter = Math.min(a.length, b.length);
  return sharedStart(a, b) >= Math.max(ROOT, shorter - Number(shorter > ROOT + 1));
}

/** @param {SearchRules} rules @param {string} word */
async function typosOf(rules, word) {
  if (word.length < 3 || /^\d+$/.test(word)) return [];
  const half = word.length >> 1;
  const swapped = word.slice(0, half - 1) + word[half] + word[half - 1] + word.slice(half + 1);
  const near = await speltWords(rules, `>${word.slice(0, half)}`, `<${reversed(word.slice(half))}`, `>${swapped}`);
  return near.filter((other) => isOneTypoApart(word, other));
}

/** A letter is added, dropped or changed, or two are swapped. @param {string} first @param {string} second */
function isOneTypoApart(first, second) {
  const at = sharedStart(first, second);
  const [a, b] = [first.slice(at), second.slice(at)];
  const isSwap = a === reversed(b.slice(0, 2)) + b.slice(2);
  return a !== b && (a.slice(1) === b.slice(1) || a === b.slice(1) || a.slice(1) === b || isSwap);
}
