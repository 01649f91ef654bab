// Reads the cards that catalog/render/search/cards.py writes.

/** @param {string} ref A table's. @returns {Promise<[name: string, ref: string, anchor?: string][]>} */
function columnsOf(ref) {
  return CatalogShards.get("search/cards", `${ref}/`);
}

/**
 * @param {string} name
 * @param {SearchPlace} place
 * @returns {SearchCard}
 */
function columnCard(name, [stem, layer, title, anchor, deprecated]) {
  const page = `${stem}.html#${encodeURIComponent(anchor || `column-${foldText(name)}`)}`;
  const table = title ?? stem.slice(stem.lastIndexOf("/") + 1);
  return { title: name, page, type: "column", layer, deprecated, table };
}

/** @param {string} ref @returns {Promise<SearchCard>} */
async function cardOf(ref) {
  const card = await CatalogShards.get("search/cards", ref);
  if (!Array.isArray(card)) return card;
  const [name, place, text, tables, labels, aliases] = card;
  return { ...columnCard(name, place), text, tables, labels, aliases };
}

/** @param {SearchCandidate} hit @returns {Promise<SearchCard>} */
async function cardOfHit({ ref, column }) {
  const card = await cardOf(ref);
  if (column < 0) return card;
  const [name, described, anchor] = (await columnsOf(ref))[column];
  const { text, tables } = await cardOf(described);
  const stem = card.page.replace(/\.html$/, "");
  return { ...columnCard(name, [stem, card.layer, card.title, anchor, card.deprecated]), text, tables };
}

/** @param {string} name @param {number} part @returns {Promise<SearchCard[]>} */
async function tablesWithColumn(name, part) {
  /** @type {SearchPlace[]} */
  const places = (await CatalogShards.get("search/tables", `${foldText(name)} ${part}`)) ?? [];
  return places.map((place) => columnCard(name, place));
}
