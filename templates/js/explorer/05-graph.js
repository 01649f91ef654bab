// Walks the graph of nodes, loading only the part that it passes through.

/** @type {LineageSide[]} */
const BOTH_SIDES = ["up", "down"];

/** @param {LineageNode} node @param {LineageSide} side */
function neighboursOn(node, side) {
  return side === "up" ? node.parents : node.children;
}

/** Those that dbt knows of, and selects by. @param {LineageNode} node @param {LineageSide} side */
function declaredOn(node, side) {
  const undeclared = new Set(side === "up" ? node.undeclaredParents : node.undeclaredChildren);
  return neighboursOn(node, side).filter((id) => !undeclared.has(id));
}

/** @param {Map<string, LineageNode>} nodes @param {string[]} ids */
async function loadInto(nodes, ids) {
  const wanted = [...new Set(ids)].filter((id) => !nodes.has(id));
  const loaded = await Promise.all(wanted.map(lineageNode));
  loaded.forEach((node, at) => node && nodes.set(wanted[at], node));
  return wanted.filter((id) => nodes.has(id));
}

/**
 * These nodes and all within `depth` steps on one side, nearest first.
 * @param {Iterable<string>} ids
 * @param {LineageSide} side
 */
async function reachFrom(ids, side, depth = Infinity, neighbours = neighboursOn) {
  const reached = new Set(ids);
  for (let [level, step] = [[...reached], 0]; level.length && step < depth; step++) {
    const nodes = await Promise.all(level.map((id) => CatalogShards.get("lineage/nodes", id)));
    level = [...new Set(nodes.flatMap((node) => (node ? neighbours(node, side) : [])))];
    level = level.filter((id) => !reached.has(id));
    for (const id of level) reached.add(id);
  }
  return [...reached];
}

/** Every node on a way from `first` down to `last`, with both. Empty if there is none. */
async function nodesBetween(/** @type {string} */ first, /** @type {string} */ last) {
  const above = new Set(await reachFrom([last], "up"));
  return above.has(first) ? (await reachFrom([first], "down")).filter((id) => above.has(id)) : [];
}
