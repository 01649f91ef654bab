// The whole project as layers of folders, and one folder as its nodes.

const FOLDERS_ON_CARD = 9;

/** @returns {Promise<{folders: LineageFolder[], flows: [number, number, number][]}>} */
function projectOverview() {
  return Catalog.load("lineage/overview");
}

/** A folder's name, without the part that all folders in its layer share. @param {LineageFolder[]} folders */
function folderLabels(folders) {
  const paths = folders.map((folder) => folder.name.split("/"));
  let shared = 0;
  while (paths.every((parts) => shared < parts.length && parts[shared] === paths[0][shared])) shared++;
  return paths.map((parts) => parts.slice(Math.min(shared, parts.length - 1)).join("/"));
}

/** @param {string} layer @param {string} folder */
function folderView(layer, folder) {
  return freshView({ layer, folder });
}

/**
 * @param {LineageFolder[]} folders All of one layer.
 * @param {Map<LineageFolder, string>} rowKeys Gets the row that stands for each folder.
 * @returns {SceneCard}
 */
function layerCard(folders, rowKeys) {
  const { layer, colour } = folders[0];
  const labels = folderLabels(folders);
  const room = folders.length > FOLDERS_ON_CARD + 1 ? FOLDERS_ON_CARD : folders.length;
  /** @type {SceneRow[]} */
  const rows = folders.map(({ name, size, failing }, at) => ({
    key: `${layer}\n${name}`,
    text: labels[at],
    look: "plain",
    note: failing ? `${failing} of ${size} failing` : size.toLocaleString("en"),
    noteLook: failing ? "failing" : "",
    action: { label: `Folder ${labels[at]} in ${layer}`, view: folderView(layer, name) },
  }));
  const items = rows.map((row) => ({ label: row.text, note: row.note, view: row.action?.view ?? {} }));
  const action = { label: `Folders in ${layer}`, choices: { title: `Folders in ${layer}`, items } };
  const text = `${counted(folders.length - room, "more folder")}…`;
  /** @type {SceneRow[]} */
  const rest = room < folders.length ? [{ key: `${layer}\n`, text, look: "link", action }] : [];
  folders.forEach((folder, at) => rowKeys.set(folder, at < room ? rows[at].key : rest[0].key));
  const size = folders.reduce((sum, folder) => sum + folder.size, 0);
  const subtitle = counted(size, colour < 0 ? "item" : "table");
  return { key: layer, title: layer, subtitle, colour, look: "node", rows: [...rows.slice(0, room), ...rest], action };
}

/** @returns {Promise<Scene>} */
async function projectScene() {
  const { folders, flows } = await projectOverview();
  /** @type {Map<LineageFolder, string>} */
  const rowKeys = new Map();
  const layers = [...new Set(folders.map((folder) => folder.layer))];
  const cards = layers.map((layer) =>
    layerCard(
      folders.filter((folder) => folder.layer === layer),
      rowKeys,
    ),
  );
  /** @type {Map<string, number>} */
  const weights = new Map();
  /** @type {Map<string, Set<string>>} */
  const fed = new Map(layers.map((layer) => [layer, new Set()]));
  for (const [from, to, count] of flows) {
    if (folders[from].layer === folders[to].layer) continue;
    const ends = JSON.stringify([rowKeys.get(folders[from]), rowKeys.get(folders[to])]);
    weights.set(ends, (weights.get(ends) ?? 0) + count);
    fed.get(folders[from].layer)?.add(folders[to].layer);
  }
  const heaviest = Math.max(8, ...weights.values());
  /** @type {SceneEdge[]} */
  const edges = [...weights].map(([ends, weight]) => {
    const [from, to] = JSON.parse(ends);
    return { from, to, look: "plain", width: 1 + 4 * Math.sqrt(weight / heaviest) };
  });
  const rows = cards.map((card) => [
    [card.title],
    [card.subtitle],
    card.rows.flatMap(({ text, action }, at) => [
      at ? ", " : "",
      action?.view ? Catalog.el("a", { href: hashFromView(freshView(action.view)) }, text) : text,
    ]),
    [[...(fed.get(card.key) ?? [])].join(", ")],
  ]);
  const hint = cards.length ? "Select a folder to see what is in it." : "This catalog has nothing to draw.";
  return {
    title: "Whole project",
    hint,
    crumbs: [],
    isOverview: true,
    key: { plain: "Data flows this way. A thicker line means more dependencies" },
    cards,
    edges,
    list: factsTable(["Layer", "Size", "Folders", "Feeds"], rows),
  };
}

/** @param {ExplorerView} view @returns {Promise<Scene | null>} */
async function folderScene({ layer, folder }) {
  /** @type {{ids: string[], cards: Record<LineageSide, [string, string][]>[]} | undefined} */
  const record = await CatalogShards.get("lineage/folders", `${layer}\n${folder}`);
  if (!record) return null;
  const { folders } = await projectOverview();
  /** @type {Map<string, LineageNode>} */
  const nodes = new Map();
  await loadInto(nodes, record.ids.slice(0, record.cards.length));
  const edges = edgesAmong(nodes);
  const cards = [...nodes].map(([id, node]) =>
    nodeCard(id, node, { label: node.title, view: freshView({ node: id }) }),
  );
  for (const side of BOTH_SIDES) {
    /** @type {Map<string, string[]>} The nodes here that each other folder is linked to. */
    const linked = new Map();
    record.cards.forEach((ends, at) => {
      for (const other of ends[side].map((end) => end.join("\n"))) {
        linked.set(other, [...(linked.get(other) ?? []), record.ids[at]]);
      }
    });
    const others = folders
      .map((other) => ({ ...other, ids: linked.get(`${other.layer}\n${other.name}`) ?? [] }))
      .filter((other) => other.ids.length)
      .sort((a, b) => b.ids.length - a.ids.length);
    const items = others.map((other) => ({
      label: other.name,
      note: other.layer,
      view: folderView(other.layer, other.name),
    }));
    const foldKey = `\n${side}`;
    others.forEach((other, at) => {
      const key = at < CARDS_PER_STEP ? `\n${side}\n${at}` : foldKey;
      const subtitle = `folder of ${other.size.toLocaleString("en")} in ${other.layer}`;
      const action = { label: `Folder ${other.name} in ${other.layer}`, view: items[at].view };
      const title = other.name.replace(/^(.*\/)?models\//, "$1");
      if (key !== foldKey)
        cards.push({ key, title, subtitle, colour: other.colour, look: "fold", rows: [], action, side });
      for (const id of other.ids)
        edges.push({ from: side === "up" ? key : id, to: side === "up" ? id : key, look: "loose" });
    });
    const rest = items.slice(CARDS_PER_STEP);
    const fold = foldCard(foldKey, counted(rest.length, "more folder"), "choose…", { title: "Folders", items: rest });
    if (rest.length) cards.push({ ...fold, side });
  }
  const rest = record.ids
    .slice(record.cards.length)
    .map((id) => ({ node: id, label: "", view: freshView({ node: id }) }));
  if (rest.length) {
    const choices = { title: `More in ${folder}`, items: rest };
    cards.push(foldCard("\nrest", `${rest.length.toLocaleString("en")} more in this folder`, "choose…", choices));
  }
  const hint = `${rest.length ? `The ${nodes.size} most used of ${record.ids.length}. ` : ""}Select a card to start from it.`;
  const key = { ...NODE_KEY, loose: "To or from another folder" };
  const title = `${layer}: ${folder}`;
  return { title, hint, crumbs: [projectCrumb()], cards, edges, key, list: nodeFacts(nodes) };
}
