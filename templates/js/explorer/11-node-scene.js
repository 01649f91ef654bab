// A node with its neighbours, widened a step at a time.

const CARDS_PER_STEP = 6;
const NODE_HINT = "Select a card to see its columns, and a column to follow it. + adds a card’s neighbours.";

/** The first few, and those that were picked. A fold of one would take as much room as its card. */
function unfolded(/** @type {string[]} */ ids, /** @type {string[]} */ picked) {
  return ids.length <= CARDS_PER_STEP + 1 ? ids : ids.filter((id, at) => at < CARDS_PER_STEP || picked.includes(id));
}

/**
 * One step each way, and further while all of the picture can be read at once.
 * @param {ExplorerView} view
 * @param {LineageNode} centre
 * @param {Room} room
 */
async function firstSteps(view, centre, room) {
  const nodes = new Map([[view.node, centre]]);
  /** @type {Record<LineageSide, string[]>} */
  let expanded = { up: [view.node], down: [view.node] };
  const layoutOf = async (/** @type {typeof expanded} */ steps) =>
    layOut(await nodePicture(view, [view.node], steps, []), ROOMY);
  const tallest = Math.max(room.height / ZOOM.readable, (await layoutOf(expanded)).height);
  /** The nodes that a step from these adds. None if they would fold. */
  const stepFrom = async (/** @type {string[]} */ ids, /** @type {LineageSide} */ side) => {
    const beside = ids.flatMap((id) => neighboursOn(nodes.get(id) ?? centre, side));
    const next = new Set(beside.filter((id) => !nodes.has(id)));
    return next.size > CARDS_PER_STEP + 1 ? null : loadInto(nodes, [...next]);
  };
  const edge = { up: (await stepFrom([view.node], "up")) ?? [], down: (await stepFrom([view.node], "down")) ?? [] };
  while (edge.up.length + edge.down.length) {
    for (const side of BOTH_SIDES.filter((one) => edge[one].length)) {
      const wider = { ...expanded, [side]: [...expanded[side], ...edge[side]] };
      const added = await stepFrom(edge[side], side);
      const layout = added && (await layoutOf(wider));
      const fits = layout && fitsAcross(layout, room) && layout.height <= tallest;
      if (fits) expanded = wider;
      edge[side] = fits ? added : [];
    }
  }
  return expanded;
}

/**
 * Some nodes, and the steps that the reader has taken from them.
 * @param {ExplorerView} view
 * @param {string[]} seeds
 * @param {Record<LineageSide, string[]>} expanded
 * @param {string[]} focus
 * @param {Iterable<[string, LineageNode]>} undrawn More nodes for the list under the picture.
 */
async function nodePicture(view, seeds, expanded, focus, undrawn = []) {
  const open = view.open ?? [view.node];
  /** @type {Map<string, LineageNode>} */
  const nodes = new Map();
  /** @type {Map<string, LineageSide>} The side by which each node came into the picture. */
  const arrivals = new Map();
  for (let level = await loadInto(nodes, seeds); level.length;) {
    const next = level.flatMap((id) =>
      BOTH_SIDES.filter((side) => expanded[side].includes(id)).flatMap((side) => {
        const all = neighboursOn(/** @type {LineageNode} */ (nodes.get(id)), side);
        const isFull = all.filter((other) => seeds.includes(other)).length >= CARDS_PER_RANK;
        const ids = isFull ? all.filter((other) => view.show.includes(other)) : unfolded(all, view.show);
        for (const other of ids) if (!arrivals.has(other) && !nodes.has(other)) arrivals.set(other, side);
        return ids;
      }),
    );
    level = await loadInto(nodes, next);
  }

  /** @type {SceneCard[]} */
  const cards = [];
  const edges = edgesAmong(nodes);
  for (const [id, node] of nodes) {
    const card = nodeCard(id, node, openingAction(id, node, open));
    cards.push(card);
    if (focus.includes(id)) card.look = "focus";
    if (open.includes(id)) openCard(card, node, (await lineageColumns(id)).columns, id === view.node && !view.to);
    card.handles = {};
    for (const side of BOTH_SIDES) {
      const all = neighboursOn(node, side);
      const rest = all.filter((other) => !nodes.has(other));
      const hidden = side === "up" ? node.hiddenParents : node.hiddenChildren;
      const what = side === "up" ? `what ${node.title} reads` : `what ${node.title} feeds`;
      const isExpanded = expanded[side].includes(id);
      const hasBrought = all.some((other) => arrivals.get(other) === side);
      if (rest.length + hidden || (isExpanded && hasBrought)) {
        card.handles[side] = {
          text: isExpanded ? "−" : `+${rest.length + hidden}`,
          label: `${isExpanded ? "Hide" : "Show"} ${what}`,
          expanded: isExpanded,
          view: { ...expanded, [side]: toggledIn(expanded[side], id) },
        };
      }
      if (!isExpanded) continue;
      const items = rest.map((other) => foldedItem(view, other));
      const choices = { title: `More of ${what}`, items };
      const folds = [
        rest.length
          ? [foldCard(`\n${side}\n${id}`, `${rest.length.toLocaleString("en")} more`, "choose…", choices)]
          : [],
        hidden ? [foldCard(`\nhidden ${side}\n${id}`, `${hidden} hidden`, "not in this catalog")] : [],
      ].flat();
      cards.push(...folds);
      for (const { key } of folds) {
        edges.push({ from: side === "up" ? key : id, to: side === "up" ? id : key, look: "loose" });
      }
    }
  }
  return { cards, edges, list: nodeFacts(new Map([...nodes, ...undrawn])) };
}

/** @param {ExplorerView} view @param {LineageNode} centre @param {Room} room @returns {Promise<Scene>} */
async function nodeScene(view, centre, room) {
  const expanded = view.up && view.down ? { up: view.up, down: view.down } : await firstSteps(view, centre, room);
  const seeds = [view.node];
  /** @type {[LineageSide, string[]][]} */
  const wholeSides = [];
  const listed = [];
  /** @type {SceneAction[]} */
  const tools = [];
  for (const side of BOTH_SIDES.filter((one) => neighboursOn(centre, one).length)) {
    const isAll = view.all.includes(side);
    tools.push({ label: `All ${side}stream`, expanded: isAll, view: { all: toggledIn(view.all, side) } });
    if (!isAll) continue;
    const ids = (await reachFrom([view.node], side)).slice(1);
    const { nodes, drawn } = await loadSet(view, ids, [view.node]);
    seeds.push(...drawn);
    listed.push(...nodes);
    wholeSides.push([side, ids]);
  }
  if (tools.length) tools.push({ label: "Path to…", choices: () => pathEnds(view.node, centre) });
  const picture = await nodePicture(view, seeds, expanded, [view.node], listed);
  const counts = wholeSides.map(([side, ids]) => `${counted(ids.length, "item")} ${side}stream${drawnShare(ids, picture.cards)}.`);
  return {
    ...picture,
    title: centre.title,
    hint: [...counts, NODE_HINT].join(" "),
    crumbs: [projectCrumb()],
    tools,
    settled: expanded,
  };
}
