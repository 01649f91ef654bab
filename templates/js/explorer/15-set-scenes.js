// Pictures of a set of nodes: those that a typed selection names, and those between two.

/**
 * @param {ExplorerView} view
 * @param {string[]} ids Those to draw first come first.
 * @param {string[]} focus
 */
async function setPicture(view, ids, focus) {
  const { nodes, drawn } = await loadSet(view, ids, focus);
  const expanded = { up: view.up ?? [], down: view.down ?? [] };
  const picture = await nodePicture({ ...view, open: view.open ?? [] }, drawn, expanded, focus, nodes);
  const keys = new Set(picture.cards.map((card) => card.key));
  const items = ids.filter((id) => !keys.has(id)).map((id) => foldedItem(view, id));
  const title = `${items.length.toLocaleString("en")} more`;
  const fold = foldCard("\nrest", title, "choose…", { title: "Not drawn", items });
  if (items.length) picture.cards.push({ ...fold, side: "down" });
  return { ...picture, crumbs: [projectCrumb()] };
}

/** @param {ExplorerView} view @returns {Promise<Scene>} */
async function selectionScene(view) {
  const selection = new TypedSelection(await CatalogShards.starting("lineage/selectable", "", Infinity));
  try {
    const ids = await selection.idsOf(view.select);
    const named = ids.filter((id) => selection.named.has(id));
    const problem = selection.misses.join(" ") || (ids.length ? "" : "Nothing is left by this selection.");
    if (!ids.length) return { ...(await projectScene()), problem };
    const focus = named.length < Math.min(ids.length, CARDS_PER_STEP) ? named : [];
    const picture = await setPicture(view, ids, focus);
    const hint = `${counted(ids.length, "item")} selected${drawnShare(ids, picture.cards)}. ${NODE_HINT}`;
    return { ...picture, title: view.select, hint, problem };
  } catch (error) {
    if (!(error instanceof SelectionError)) throw error;
    return { ...(await projectScene()), problem: error.message };
  }
}

/** @param {ExplorerView} view @param {LineageNode} centre @param {LineageNode} other @returns {Promise<Scene>} */
async function betweenScene(view, centre, other) {
  const ends = [view.node, view.to];
  const down = await nodesBetween(view.node, view.to);
  const ids = down.length ? down : await nodesBetween(view.to, view.node);
  const [first, last] = ids.length && !down.length ? [other, centre] : [centre, other];
  const between = ids.filter((id) => !ends.includes(id));
  const picture = await setPicture(view, ids.length ? ids : ends, ends);
  return {
    ...picture,
    title: `From ${first.title} to ${last.title}`,
    hint: ids.length ? `Between them, the data passes through ${counted(between.length, "item")}${drawnShare(between, picture.cards)}.` : "",
    problem: ids.length ? "" : "Neither feeds the other, in this catalog.",
    crumbs: [projectCrumb(), { label: centre.title, view: freshView({ node: view.node }) }],
  };
}

/** The nodes that a path can lead to. @param {string} id @param {LineageNode} node @returns {Promise<SceneChoices>} */
async function pathEnds(id, node) {
  const items = [];
  for (const side of BOTH_SIDES) {
    // The farthest first: a neighbour's path is plain without asking.
    const ids = (await reachFrom([id], side)).slice(1).reverse();
    const nodes = await Promise.all(ids.map((to) => CatalogShards.get("lineage/nodes", to)));
    const note = `${side}stream`;
    items.push(ids.map((to, at) => ({ label: nodes[at].title, note, view: freshView({ node: id, to }) })));
  }
  return { title: `Show the path between ${node.title} and…`, items: items.flat() };
}
