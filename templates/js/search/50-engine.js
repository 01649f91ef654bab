// What the dialog, in js/searchbox, gets from `Catalog.load("search/engine")`.

/** @param {SearchWord[]} words */
function noteOnWords(words) {
  const missing = words.filter(({ terms }) => !terms.size);
  const typos = words.filter(({ correction }) => correction);
  const notes = typos.map(({ typed, correction }) => `Read “${typed}” as “${correction}”.`);
  return [...notes, ...(missing.length ? [`Not found: ${quotedWords(missing)}.`] : [])].join(" ");
}

/** @type {SearchEngine} */
async function search(about, text, kind) {
  const [all, words] = await ranked(about.rules, text);
  const hits = kind ? all.filter(({ ref, column }) => kind === (column < 0 ? about.kinds[ref[0]] : "column")) : all;
  /** @param {SearchCandidate} hit @returns {Promise<SearchOption>} */
  const optionOf = async (hit) => {
    const card = await cardOfHit(hit);
    return {
      element: await hitOption({ about, text, words }, hit, card),
      async tables(part) {
        const cards = await tablesWithColumn(card.title, part);
        return [cards.map((one) => tableOption(about, one)), cards.length === about.tablesPerPart];
      },
    };
  };
  return {
    count: hits.length,
    note: noteOnWords(words),
    hits: (from, to) => Promise.all(hits.slice(from, to).map(optionOf)),
  };
}

Catalog.receive("search/engine", search);
