// Chooses which nodes of a large set to draw, so that the picture has fewer cards rather than smaller ones.

/** About as many cards, one above another, as can be read on a laptop's screen. */
const CARDS_PER_RANK = 12;
/** Bounds what is downloaded for one set, and the rows of the list under its picture. */
const MOST_LISTED = 2000;

/**
 * At most a screen's height of nodes in each rank, in the order of `nodes`.
 * It follows one chain to its end before it starts the next, so that no card is drawn without the way to it.
 * @param {Map<string, LineageNode>} nodes
 * @param {string[]} focus These are always drawn.
 */
function readableSubset(nodes, focus) {
  const boxes = new Map([...nodes.keys()].map((id) => [id, emptyBox(0)]));
  const boxOf = (/** @type {string} */ id) => /** @type {LayoutBox} */ (boxes.get(id));
  assignRanks(
    [...boxes.values()],
    edgesAmong(nodes).map(({ from, to }) => [boxOf(from), boxOf(to)]),
  );
  /** @param {string} id */
  const linked = (id) => {
    const { children = [], parents = [] } = nodes.get(id) ?? {};
    return [...children, ...parents].filter((other) => nodes.has(other));
  };
  /** @type {Set<string>} */
  const drawn = new Set();
  /** @type {number[]} */
  const counts = [];
  /** @param {string} id */
  const draw = (id) => {
    const { rank } = boxOf(id);
    if (drawn.has(id) || (counts[rank] >= CARDS_PER_RANK && !focus.includes(id))) return;
    drawn.add(id);
    counts[rank] = (counts[rank] ?? 0) + 1;
    // The best linked come first, since a dead end shows little of where the data goes.
    const next = linked(id).map((other) => ({ other, links: linked(other).length }));
    for (const { other } of next.sort((a, b) => b.links - a.links)) draw(other);
  };
  // Each group of linked nodes is entered once. What that leaves out of it would be drawn with no line to the rest.
  const entered = new Set();
  for (const id of [...focus.filter((one) => nodes.has(one)), ...nodes.keys()]) {
    if (focus.includes(id) || !entered.has(id)) draw(id);
    if (entered.has(id)) continue;
    const group = new Set([id]);
    for (const member of group) {
      entered.add(member);
      for (const other of linked(member)) group.add(other);
    }
  }
  return [...nodes.keys()].filter((id) => drawn.has(id));
}

/**
 * Loads the first nodes of a set, and chooses those to draw.
 * @param {ExplorerView} view What the reader picked from a fold is drawn too.
 * @param {string[]} ids
 * @param {string[]} focus
 */
async function loadSet(view, ids, focus) {
  /** @type {Map<string, LineageNode>} */
  const nodes = new Map();
  await loadInto(nodes, [...focus, ...ids.slice(0, MOST_LISTED)]);
  return { nodes, drawn: [...readableSubset(nodes, focus), ...ids.filter((id) => view.show.includes(id))] };
}

/** Words for a hint, which are empty if the whole set is drawn. @param {string[]} ids @param {SceneCard[]} cards */
function drawnShare(ids, cards) {
  const keys = new Set(cards.map((card) => card.key));
  const count = ids.filter((id) => keys.has(id)).length;
  const listed = ids.length > MOST_LISTED ? `about ${MOST_LISTED.toLocaleString("en")}` : "all";
  return count < ids.length ? `: ${count} drawn, and ${listed} listed below` : "";
}
