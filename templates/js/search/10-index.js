// Look-ups in the index that catalog/render/search builds.

const AFTER_ALL = "\uffff";
const RECENT_WORDS = 100;
/** @type {Map<string, SearchPostings>} While one word is typed, those before it stay the same. */
const recentPostings = new Map();

/**
 * The terms that start with `prefix`. Where the index has a summary, at `prefix!`, it stands for the longer ones.
 * @param {string} store
 * @param {string} prefix
 * @returns {Promise<[string, string][]>}
 */
async function termsFrom(store, prefix) {
  const own = await CatalogShards.range(store, prefix, `${prefix}$`);
  return own.some(([term]) => term === `${prefix}!`) ? own : CatalogShards.range(store, prefix, prefix + AFTER_ALL);
}

/**
 * @param {SearchQuery} query
 * @param {SearchPostings} postings
 * @param {string} refs
 * @param {number} cost
 */
function addPostings(query, { costs, horizons }, refs, cost) {
  for (const ref of refs.split(" ")) {
    const isHorizon = ref[0] === "+";
    const kind = query.about.kinds[ref[isHorizon ? 1 : 0]];
    if (query.kind && kind !== query.kind) continue;
    if (!isHorizon) costs.set(ref, Math.min(cost, costs.get(ref) ?? cost));
    else if (ref.slice(1) < (horizons.get(kind) ?? AFTER_ALL)) horizons.set(kind, ref.slice(1));
  }
}

/** @returns {SearchPostings} */
function noPostings() {
  return { costs: new Map(), horizons: new Map() };
}

/**
 * A whole word costs less than the start of one; a name less than a tag or owner, and those less than a description.
 * @param {SearchQuery} query
 * @param {string} word
 * @param {string} store
 */
async function loadPostings(query, word, store) {
  const postings = noPostings();
  const form = otherFormOf(word);
  const isName = store === "search/names";
  const isPrefix = isName || word.length > 2 || UNSPACED_RUN.test(word);
  const found = await Promise.all([
    isPrefix ? termsFrom(store, word) : CatalogShards.range(store, word, `${word}$`),
    form === word ? [] : CatalogShards.range(store, form, `${form}$`),
  ]);
  for (const [term, refs] of found.flat()) {
    if (term.endsWith("!") && !(isPrefix && term === `${word}!`)) continue;
    const field = isName ? 0 : term.endsWith("#") ? 4 : 8;
    addPostings(query, postings, refs, field + (term === word || term === `${word}#` ? 0 : 1));
  }
  return postings;
}

/**
 * One word's postings in each store, the cheaper store first.
 * @param {SearchQuery} query
 * @param {string} word
 * @param {string[]} stores
 */
function wordPostings(query, word, stores) {
  if (recentPostings.size > RECENT_WORDS) recentPostings.clear();
  return Promise.all(
    stores.map(async (store) => {
      const key = `${query.kind} ${word} ${store}`;
      const postings = recentPostings.get(key) ?? (await loadPostings(query, word, store));
      recentPostings.set(key, postings);
      return postings;
    }),
  );
}

/**
 * Cheapest first: the refs that every word finds, or else those for which a list that was cut short cannot say.
 * @param {SearchQuery} query
 * @param {SearchPostings[][]} words
 * @param {SearchReason} reason
 * @returns {SearchCandidate[]}
 */
function intersectPostings(query, words, reason, unsure = false) {
  const UNSURE = 1000;
  const size = (/** @type {SearchPostings[]} */ lists) => lists.reduce((sum, { costs }) => sum + costs.size, 0);
  /** @param {string} ref @param {SearchPostings[]} lists */
  const costIn = (ref, lists) => {
    for (const { costs } of lists) if (costs.has(ref)) return costs.get(ref) ?? 0;
    const kind = query.about.kinds[ref[0]];
    return unsure && lists.some(({ horizons }) => ref > (horizons.get(kind) ?? AFTER_ALL)) ? UNSURE : Infinity;
  };
  // A hit is in the lists of every word, unless they were cut short. The shortest are the quickest to go through.
  const binding = words.filter((lists) => !unsure || lists.every(({ horizons }) => !horizons.size));
  const searched = binding.sort((a, b) => size(a) - size(b))[0] ?? words.flat();
  /** @type {Map<number, Set<string>>} */
  const byCost = new Map();
  for (const { costs } of searched) {
    for (const ref of costs.keys()) {
      let cost = 0;
      for (const lists of words) cost += costIn(ref, lists);
      if (cost < Infinity && cost >= UNSURE === unsure) byCost.set(cost, (byCost.get(cost) ?? new Set()).add(ref));
    }
  }
  return [...byCost]
    .sort(([a], [b]) => a - b)
    .flatMap(([, equals]) => [...equals].sort().map((ref) => ({ ref, reason, unsure })));
}

/** The names and words in names that are one typo from `typed`. @param {string} typed */
async function spellingsNear(typed) {
  const letters = [...typed];
  if (letters.length < 3 || /^\d+$/.test(typed)) return [];
  const half = letters.length >> 1;
  const swapped = [...letters.slice(0, half - 1), letters[half], letters[half - 1], ...letters.slice(half + 1)];
  /** @param {string} mark @param {string[]} all @param {number} length */
  const sharing = (mark, all, length) => {
    const prefix = mark + all.slice(0, length).join("");
    return CatalogShards.range("search/spellings", prefix, prefix + AFTER_ALL, mark + all.join(""));
  };
  const found = await Promise.all([
    sharing(">", letters, half),
    sharing("<", [...letters].reverse(), letters.length - half),
    sharing(">", swapped, letters.length),
  ]);
  const spellings = found.flat().map(([key]) => (key[0] === ">" ? key.slice(1) : [...key.slice(1)].reverse().join("")));
  return [...new Set(spellings)].filter((spelling) => isOneTypoApart(typed, spelling)).slice(0, 8);
}

/**
 * @param {string} name
 * @param {SearchPlace} place
 * @returns {SearchCard}
 */
function columnCard(name, [stem, layer, title, anchor]) {
  const page = `${stem}.html#${encodeURIComponent(anchor ?? `column-${foldText(name)}`)}`;
  return { title: name, page, type: "column", layer, table: title ?? stem.slice(stem.lastIndexOf("/") + 1) };
}

/** @param {string} ref @returns {Promise<SearchCard>} */
async function cardOf(ref) {
  const card = await CatalogShards.get(ref.length > 6 ? "search/variants" : "search/cards", ref);
  if (!Array.isArray(card)) return card;
  const [name, place, text, tags, tables] = card;
  return { ...columnCard(name, place), text, tags, tables };
}

/** @param {string} name @param {number} part @returns {Promise<SearchCard[]>} */
async function tablesWithColumn(name, part) {
  /** @type {SearchPlace[]} */
  const places = (await CatalogShards.get("search/tables", `${foldText(name)} ${part}`)) ?? [];
  return places.map((place) => columnCard(name, place));
}
