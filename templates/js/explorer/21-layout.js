// Places cards in ranks from left to right, so that edges are short, cross seldom and pass between cards.

const GAP = { card: 16, edge: 7, margin: 44 };
const LAYOUT_SWEEPS = 8;

/** @param {number} rank @param {SceneCard} [card] @returns {LayoutBox} */
function emptyBox(rank, card) {
  return { card, rank, x: 0, y: 0, width: 0, height: 0, headHeight: 0, titleLines: [], rows: [], links: [] };
}

/**
 * Each card goes right of all that feeds it, then as near to what it feeds as it can. A cycle is cut at its first card.
 * @param {LayoutBox[]} boxes
 * @param {[LayoutBox, LayoutBox][]} pairs
 */
function assignRanks(boxes, pairs) {
  const parents = new Map(boxes.map((box) => [box, /** @type {Set<LayoutBox>} */ (new Set())]));
  const children = new Map(boxes.map((box) => [box, /** @type {Set<LayoutBox>} */ (new Set())]));
  for (const [from, to] of pairs) {
    parents.get(to)?.add(from);
    children.get(from)?.add(to);
  }
  const waiting = new Set(boxes);
  const order = [];
  while (waiting.size) {
    const left = [...waiting];
    const ready = left.filter((box) => ![...(parents.get(box) ?? [])].some((parent) => waiting.has(parent)));
    for (const box of ready.length ? ready : left.slice(0, 1)) {
      const placed = [...(parents.get(box) ?? [])].filter((parent) => !waiting.has(parent));
      box.rank = Math.max(0, ...placed.map((parent) => parent.rank + 1));
      waiting.delete(box);
      order.push(box);
    }
  }
  for (const box of order.reverse()) {
    const ranks = [...(children.get(box) ?? [])].map((child) => child.rank).filter((rank) => rank > box.rank);
    if (ranks.length && ranks.length >= (parents.get(box)?.size ?? 0)) box.rank = Math.min(...ranks) - 1;
  }
  for (const box of boxes) if (box.card?.side) box.rank = box.card.side === "up" ? -1 : boxes.length;
  const used = [...new Set(boxes.map((box) => box.rank))].sort((a, b) => a - b);
  for (const box of boxes) box.rank = used.indexOf(box.rank);
}

/** @param {LayoutBox} box @param {(link: LayoutBox["links"][number]) => boolean} counts */
function wantedTop(box, counts) {
  const tops = box.links.filter(counts).map((link) => link.other.y + link.otherOffset - link.offset);
  return tops.length ? tops.reduce((sum, top) => sum + top) / tops.length : box.y;
}

/**
 * As near to the wanted tops as is possible in this order without overlap: neighbours that collide move as a block.
 * @param {LayoutBox[]} rank
 * @param {Map<LayoutBox, number>} wanted
 */
function stackRank(rank, wanted) {
  /** @type {{sum: number, members: [LayoutBox, number][]}[]} */
  const blocks = [];
  let offset = 0;
  rank.forEach((box, at) => {
    if (at) offset += rank[at - 1].height + (box.card || rank[at - 1].card ? GAP.card : GAP.edge);
    /** @type {(typeof blocks)[number]} */
    let block = { sum: (wanted.get(box) ?? 0) - offset, members: [[box, offset]] };
    for (let last; (last = blocks.at(-1)) && last.sum / last.members.length > block.sum / block.members.length;) {
      block = { sum: last.sum + block.sum, members: [...last.members, ...block.members] };
      blocks.pop();
    }
    blocks.push(block);
  });
  for (const { sum, members } of blocks) for (const [box, below] of members) box.y = sum / members.length + below;
}

/** @param {LayoutBox[][]} ranks */
function arrangeRanks(ranks) {
  for (const rank of ranks) stackRank(rank, new Map());
  for (let sweep = 0; sweep < 2 * LAYOUT_SWEEPS; sweep++) {
    const direction = sweep % 2 ? -1 : 1;
    const isOrdering = sweep < LAYOUT_SWEEPS;
    for (const rank of direction > 0 ? ranks : [...ranks].reverse()) {
      const wanted = new Map(
        rank.map((box) => [box, wantedTop(box, ({ other }) => !isOrdering || (box.rank - other.rank) * direction > 0)]),
      );
      /** @param {LayoutBox} box */
      const middle = (box) => Math.round((wanted.get(box) ?? 0) + (box.links[0]?.offset ?? 0));
      // Among cards that hang on the same one, "N more" reads as the end of the list.
      const isFold = (/** @type {LayoutBox} */ box) => Number(box.card?.look === "fold");
      if (isOrdering) rank.sort((a, b) => middle(a) - middle(b) || isFold(a) - isFold(b));
      stackRank(rank, wanted);
    }
  }
}

/** Parts that nothing joins drift apart as they are arranged, so this takes out the empty bands between them. */
function closeBands(/** @type {LayoutBox[]} */ boxes) {
  let [lift, bottom] = [0, -Infinity];
  for (const box of [...boxes].sort((a, b) => a.y - b.y)) {
    if (bottom > -Infinity) lift += Math.max(0, box.y - lift - bottom - GAP.card);
    box.y -= lift;
    bottom = Math.max(bottom, box.y + box.height);
  }
}

/** @param {LayoutBox} box @param {string} key @returns {LayoutPort} */
function portOf(box, key) {
  const row = box.rows.find((placed) => placed.row.key === key);
  return { box, offset: row ? row.top + CARD.row / 2 : box.headHeight / 2 };
}

/** @param {Pick<Scene, "cards" | "edges">} scene @param {Spacing} spacing @returns {SceneLayout} */
function layOut({ cards, edges }, spacing) {
  const fonts = cardFonts();
  const boxes = cards.map((card) => emptyBox(0, card));
  /** @type {Map<string, LayoutBox>} */
  const owners = new Map();
  cards.forEach((card, at) => [card, ...card.rows].forEach(({ key }) => owners.set(key, boxes[at])));
  const distinct = new Map(edges.map((edge) => [JSON.stringify([edge.from, edge.to]), edge]));
  const joined = [...distinct.values()].flatMap((edge) => {
    const [from, to] = [owners.get(edge.from), owners.get(edge.to)];
    return from && to && from !== to ? [{ edge, from, to }] : [];
  });
  const inner = joined.filter(({ from, to }) => !from.card?.side && !to.card?.side);
  assignRanks(
    boxes,
    inner.map(({ from, to }) => [from, to]),
  );

  const count = Math.max(0, ...boxes.map((box) => box.rank + 1));
  const ranks = Array.from({ length: count }, (_, rank) => boxes.filter((box) => box.rank === rank));
  const widths = ranks.map((rank) =>
    Math.max(0, ...rank.map((box) => (box.card ? wantedWidth(box.card, fonts, spacing) : 0))),
  );
  for (const box of boxes) {
    box.width = widths[box.rank];
    if (box.card) fillBox(box, box.card, fonts, spacing);
  }

  /** @type {Map<string, LayoutBox>} Edges from one place share their gaps. */
  const gaps = new Map();
  const routes = joined.map(({ edge, from, to }) => {
    const isBackward = from.rank > to.rank;
    const ends = [portOf(from, edge.from), portOf(to, edge.to)];
    const [first, last] = isBackward ? ends.reverse() : ends;
    const ports = [first];
    for (let rank = first.box.rank + 1; rank < last.box.rank; rank++) {
      const key = `${rank} ${edge.look} ${edge.from}`;
      const gap = gaps.get(key) ?? { ...emptyBox(rank), width: widths[rank] };
      if (!gaps.has(key)) ranks[rank].push(gap);
      gaps.set(key, gap);
      ports.push({ box: gap, offset: 0 });
    }
    ports.push(last);
    ports.slice(1).forEach((right, at) => {
      const left = ports[at];
      left.box.links.push({ other: right.box, offset: left.offset, otherOffset: right.offset });
      right.box.links.push({ other: left.box, offset: right.offset, otherOffset: left.offset });
    });
    return { edge, ports, isBackward };
  });
  arrangeRanks(ranks);
  closeBands(ranks.flat());

  const top = ranks.flat().reduce((least, box) => Math.min(least, box.y), Infinity);
  let [x, bottom] = [GAP.margin, 0];
  ranks.forEach((rank, at) => {
    for (const box of rank) {
      Object.assign(box, { x, y: Math.round(box.y - top) + spacing.top });
      bottom = Math.max(bottom, box.y + box.height);
    }
    x += widths[at] + spacing.rank;
  });
  boxes.sort((a, b) => a.rank - b.rank || a.y - b.y);
  return { boxes, routes, width: Math.max(1, x - spacing.rank + GAP.margin), height: bottom + GAP.margin };
}
