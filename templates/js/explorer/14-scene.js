// The scene for a view. A link to something that has gone says so, and shows the nearest thing that is left.

const PATH_STEPS_DRAWN = 40;

/** @param {Scene} scene @param {string} hint @returns {Scene} */
function withStaleLinkHint(scene, hint) {
  return { ...scene, hint, isStale: true };
}

/** @param {ExplorerView} view @param {Room} room @returns {Promise<Scene>} */
async function sceneFor(view, room) {
  if (view.select) return selectionScene(view);
  if (view.node) {
    const centre = await lineageNode(view.node);
    if (!centre) return withStaleLinkHint(await projectScene(), `“${view.node}” is not in this catalog.`);
    if (view.to) {
      const other = await lineageNode(view.to);
      if (other) return betweenScene(view, centre, other);
      return withStaleLinkHint(await nodeScene(view, centre, room), `“${view.to}” is not in this catalog.`);
    }
    if (!view.column) return nodeScene(view, centre, room);
    const limits = { steps: PATH_STEPS_DRAWN, branches: 2 * CARDS_PER_STEP, uses: view.uses, kept: new Set(view.show) };
    const { columns } = await lineageColumns(view.node);
    const alike = columns.filter(({ name }) => name.toLowerCase() === view.column.toLowerCase());
    const path = await CatalogPaths.trace(view.node, alike.length === 1 ? alike[0].name : view.column, limits);
    if (path) return columnScene(view, path);
    return withStaleLinkHint(await nodeScene(view, centre, room), `${centre.title} has no column “${view.column}”.`);
  }
  if (!view.folder) return projectScene();
  return (await folderScene(view)) ?? withStaleLinkHint(await projectScene(), `“${view.folder}” is not in this catalog.`);
}
