// Follows a column back to its sources and on to all that depends on it, a bounded number of steps each way.

/**
 * As EFFECTS in catalog/model/uses.py. Any other kind carries a value. `follows` and `doubt` are the steps from a node
 * whose rows are affected, or may be, to its children.
 * @type {Record<string, PathEffect>}
 */
const KIND_EFFECTS = {
  join: "rows",
  filter: "rows",
  sort: "rows",
  group: "rows",
  shape: "rows",
  key: "rows",
  metric: "rows",
  reads: "rows",
  follows: "rows",
  mention: "mention",
  option: "mention",
  untraced: "untraced",
  doubt: "untraced",
};
/** @type {PathEffect[]} What passes on the most comes first, since a node is followed only as it was first reached. */
const EFFECTS_IN_TURN = ["value", "rows", "untraced", "mention"];

/**
 * The steps upstream to a node as a whole. `loads` leads to a job whose columns the path knows, `fills` to one whose
 * columns it does not, and `input` on to what that job reads.
 */
const LOADING_KINDS = ["loads", "fills", "input"];
const MOST_LOADERS = 3;

/** @param {string} kind */
function effectOfKind(kind) {
  return KIND_EFFECTS[kind] ?? "value";
}

/** @param {string} id @param {string} name */
function stepKey(id, name) {
  return name ? `${id}\n${name}` : id;
}

/**
 * @param {PathLink} link
 * @param {LineageSide | ""} side
 * @returns {Promise<PathStep | null>}
 */
async function loadStep({ id, name, kind }, side, from = "") {
  /** @type {[LineageNode | undefined, LineageColumns | undefined]} */
  const [node, table] = await Promise.all([
    CatalogShards.get("lineage/nodes", id),
    name ? CatalogShards.get("lineage/columns", id) : undefined,
  ]);
  if (!node) return null;
  const column = table?.columns.find((other) => other.name === name);
  const [next, leftOut] = [0, 1].map(() => ({ up: [], down: [] }));
  return { id, name, kind, side, node, table, column, key: stepKey(id, name), from, next, leftOut };
}

/** The way on to the jobs that load a step, and to what they read where no column edge tells. @param {PathStep} step */
function loadingLinks({ id, node, column, kind }) {
  if (kind === "loads" || effectOfKind(kind) !== "value") return [];
  const loaders = node.loaders ?? [];
  if (column?.up) return loaders.map((job) => ({ id: job, name: "", kind: "loads" }));
  const isOutsideDbt = kind === "fills" || node.noun === "file" || (!column && id.startsWith("dataset."));
  const ids = loaders.length || !isOutsideDbt ? loaders : node.parents;
  return ids.map((parent) => ({ id: parent, name: "", kind: loaders.includes(parent) ? "fills" : "input" }));
}

/** @param {PathStep} step @param {LineageSide} side @returns {PathLink[]} */
function linksFrom(step, side) {
  return [...(side === "up" ? loadingLinks(step) : []), ...(side === "up" && !step.table ? [] : usesFrom(step, side))];
}

/** @param {PathStep} step @param {LineageSide} side @returns {PathLink[]} */
function usesFrom({ node, table, column, kind }, side) {
  const effect = effectOfKind(kind);
  if (table) {
    const edges = [...(column?.[side] ?? []), ...(side === "up" ? table.rows : table.readers)];
    return effect === "value" ? edges.map(([at, name, how]) => ({ id: table.nodes[at], name, kind: how })) : [];
  }
  /** @param {string[]} ids @param {string} how */
  const whole = (ids, how) => ids.map((id) => ({ id, name: "", kind: how }));
  if (effect === "rows") return [...whole(node.children, "follows"), ...whole(node.directReaders ?? [], "untraced")];
  return effect === "untraced" ? whole(node.children, "doubt") : [];
}

/**
 * Adds the steps of one effect, nearest first.
 * @param {ColumnPath} path
 * @param {LineageSide} side
 * @param {PathEffect} effect
 * @param {PathLimits} limits
 */
async function followEffect(path, side, effect, limits) {
  const reached = new Set(path.steps.keys());
  const most = reached.size + limits.steps;
  const tables = new Set();
  const isForTable = side === "up" && effect === "rows";
  let level = [...new Map([...path.steps.values()].map((step) => [isForTable ? step.id : step.key, step])).values()];
  while (level.length) {
    /** @type {Promise<PathStep | null>[]} */
    const loads = [];
    for (const step of level) {
      const links = linksFrom(step, side).filter(({ kind }) => effectOfKind(kind) === effect);
      let room = links.length > limits.branches ? limits.branches / 2 : links.length;
      for (const link of links) {
        step.next[side].push(link);
        const key = stepKey(link.id, link.name);
        if (reached.has(key)) continue;
        const isFull = reached.size >= most || (tables.size >= (limits.tables ?? Infinity) && !tables.has(link.id));
        // A table's own loader is always there, as it may be why the figure is wrong.
        const isKept = limits.kept.has(key) || (step.node.loaders ?? []).slice(0, MOST_LOADERS).includes(link.id);
        if (!isKept && (isFull || room-- <= 0)) continue;
        reached.add(key);
        if (link.name) tables.add(link.id);
        loads.push(loadStep(link, side, step.key));
      }
    }
    level = (await Promise.all(loads)).flatMap((step) => step ?? []);
    for (const step of level) path.steps.set(step.key, step);
  }
}

/**
 * @param {PathStep} start
 * @param {LineageSide} side
 * @param {PathLimits} limits
 * @returns {Promise<ColumnPath>}
 */
async function followSide(start, side, limits) {
  /** @type {ColumnPath} */
  const path = { start, steps: new Map([[start.key, start]]), edges: [] };
  for (const effect of side === "down" ? EFFECTS_IN_TURN : EFFECTS_IN_TURN.slice(0, limits.uses ? 2 : 1)) {
    await followEffect(path, side, effect, limits);
  }
  // Only now is it known what was left out: a link that one step had no room for, another may have taken.
  for (const step of path.steps.values()) {
    const links = step.next[side].map((link) => /** @type {const} */ ([stepKey(link.id, link.name), link]));
    const taken = links.filter(([key]) => path.steps.has(key));
    step.next[side] = taken.map(([, link]) => link);
    step.leftOut[side] = [...new Map(links.filter(([key]) => !path.steps.has(key))).values()];
    for (const [key, { kind }] of taken) {
      if (side === "down") path.edges.push({ from: step.key, to: key, kind });
      else path.edges.push({ from: key, to: effectOfKind(kind) === "rows" ? step.id : step.key, kind });
    }
  }
  return path;
}

/** @type {typeof CatalogPaths.trace} */
async function tracePath(id, name, limits) {
  const start = await loadStep({ id, name, kind: "" }, "");
  if (!start?.column) return null;
  const [up, down] = await Promise.all([followSide(start, "up", limits), followSide(start, "down", limits)]);
  return { start, steps: new Map([...up.steps, ...down.steps]), edges: [...up.edges, ...down.edges] };
}
