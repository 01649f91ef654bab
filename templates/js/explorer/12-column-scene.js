// One column's whole path, lit across the tables that it passes through.

/** @type {Record<string, string>} */
const USE_NOTES = { join: "in a join", filter: "in a filter", group: "in grouping", sort: "in sorting" };

/** @param {PathStep} step @param {LineageColumn} column @returns {SceneRow} */
function pathRow(step, column) {
  const row = columnRow(step.id, column);
  const use = USE_NOTES[step.kind];
  if (use) return { ...row, note: use, noteLook: "use" };
  const origin = CatalogPaths.originOf(step);
  const code = column.expression ?? (origin && origin.kind !== "loaded" ? origin.words : "");
  return { ...row, look: step.side ? "lit" : "picked", code, note: row.noteLook ? row.note : "" };
}

/** @param {string} kind @param {LineageNode} node The node that it leads to. @returns {SceneEdge["look"]} */
function edgeLook(kind, node) {
  const effect = CatalogPaths.effectOf(kind);
  if (effect === "value" || kind === "metric") return "lit";
  return effect === "rows" && node.group === "table" ? "use" : "loose";
}

/** A value that a job loads is drawn through that job's card. @param {ColumnPath} path @returns {SceneEdge[]} */
function pathEdges({ steps, edges, start }) {
  const drawn = edges.map(({ from, to, kind }) => {
    const [source, { node }] = [steps.get(from), steps.get(to) ?? start];
    const look = kind === "input" ? "loose" : edgeLook(kind, node);
    const loaders = (look === "lit" && source?.side === "up" && node.loaders) || [];
    const job = loaders.find((id) => steps.get(id)?.node.parents.includes(source?.id ?? ""));
    return /** @type {SceneEdge} */ ({ from, to: job ?? to, look });
  });
  return [...new Map(drawn.map((edge) => [JSON.stringify(edge), edge])).values()];
}

/** What a card says of a node that is affected as a whole. @param {PathStep} step @returns {SceneRow[]} */
function wholeNodeRows({ id, node, kind, side }) {
  const key = `${id}\n`;
  if (CatalogPaths.effectOf(kind) === "rows" && node.group !== "table") {
    return node.definition ? [{ key, text: "", code: node.definition, look: "lit" }] : [];
  }
  if (node.noun === "job" && side === "up") return [];
  return [{ key, text: CatalogPaths.wordsFor(kind), look: "remark" }];
}

/** @param {ExplorerView} view @param {ColumnPath} path @returns {Promise<Scene>} */
async function columnScene(view, path) {
  const open = view.open ?? [];
  /** @type {Map<string, SceneCard>} */
  const cards = new Map();
  const edges = pathEdges(path);
  /** @type {Map<string, LineageNode>} With their health as it stands now, which a step's own record lacks. */
  const nodes = new Map();
  await loadInto(
    nodes,
    [...path.steps.values()].map((step) => step.id),
  );
  for (const step of path.steps.values()) {
    const { id, column } = step;
    const node = nodes.get(id) ?? step.node;
    const card = cards.get(id) ?? nodeCard(id, node, openingAction(id, node, open));
    cards.set(id, card);
    if (id === view.node) card.look = "focus";
    card.rows.push(...(column ? [pathRow(step, column)] : wholeNodeRows(step)));
  }
  for (const step of path.steps.values()) {
    for (const side of BOTH_SIDES) {
      const rest = new Map(step.leftOut[side].map((link) => [CatalogPaths.keyOf(link.id, link.name), link]));
      const items = [...rest.values()].map(({ id, name, kind }) => foldedItem(view, id, name, CatalogPaths.wordsFor(kind)));
      if (!items.length) continue;
      const key = `\n${side}\n${step.key}`;
      const title = `More ${side === "up" ? "inputs" : "uses"} of ${step.name || step.node.title}`;
      cards.set(key, foldCard(key, `${items.length.toLocaleString("en")} more`, "choose…", { title, items }));
      edges.push({ from: side === "up" ? key : step.key, to: side === "up" ? step.key : key, look: "loose" });
    }
  }
  for (const id of open) {
    const [card, step] = [cards.get(id), [...path.steps.values()].find((other) => other.id === id)];
    if (card && step) openCard(card, step.node, (await lineageColumns(id)).columns, false);
  }
  const { title } = path.start.node;
  /** @type {MoreLink} */
  const moreLink = (step, side) => {
    const keys = step.leftOut[side].slice(0, CARDS_PER_RANK).map(({ id, name }) => CatalogPaths.keyOf(id, name));
    return hashFromView({ ...view, show: [...view.show, ...keys], at: null });
  };
  return {
    title: `${title}.${path.start.name}`,
    hint: "Solid lines carry the column’s values. Dotted lines are joins and filters on it. Dashed lines lead to anything else that may use it.",
    crumbs: [projectCrumb(), { label: title, view: { column: "", open: null, show: [] } }],
    key: { lit: "Carries the value", use: "Joins, filters or groups on it", loose: "Uses it in another way, or may" },
    cards: [...cards.values()],
    edges,
    list: await CatalogPaths.describe(path, moreLink),
  };
}
