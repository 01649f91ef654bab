// Lays a scene out for the room that there is, so that as little as possible is cut off as it opens.

/** @type {Spacing} */
const ROOMY = { widest: 236, rank: 64, codeLines: 3, top: GAP.margin };
const SNUG = { ...ROOMY, widest: 180, rank: 56 };
/** Leaves no room for handles. */
const CLOSE = { ...ROOMY, widest: 190, rank: 30 };
const TIGHT = { ...CLOSE, widest: 150 };
const STACK = { margin: 14, widest: 320, arcs: 64 };
/** Below this width, the cards of an overview stand one under another. */
const PHONE_WIDTH = 700;

/** @param {SceneLayout} layout @param {Room} room */
function fitsAcross(layout, room) {
  return layout.width * ZOOM.readable <= room.width;
}

/** @param {Scene} scene @param {Room} room */
function fittedLayout(scene, room) {
  const roomy = layOut(scene, ROOMY);
  if (fitsAcross(roomy, room)) return roomy;
  const ranks = new Set(roomy.boxes.map((box) => box.rank)).size;
  for (const spacing of scene.isOverview ? [SNUG, CLOSE, TIGHT] : [SNUG]) {
    const narrowest = { ...roomy, width: ranks * (CARD.narrowest + spacing.rank) };
    const layout = fitsAcross(narrowest, room) && layOut(scene, spacing);
    if (layout && fitsAcross(layout, room)) return layout;
  }
  if (!scene.isOverview) return roomy;
  return room.width < PHONE_WIDTH ? stackedLayout(scene, roomy, room) : wrappedLayout(layOut(scene, CLOSE), room);
}

/**
 * Still from left to right, but the ranks that do not fit go on in a row below.
 * @param {SceneLayout} across Its boxes are moved.
 * @param {Room} room
 * @returns {SceneLayout}
 */
function wrappedLayout({ boxes, routes }, room) {
  /** @type {LayoutBox[][]} */
  const rows = [];
  const leftOf = (/** @type {LayoutBox[]} */ some) => Math.min(...some.map((box) => box.x));
  const rightOf = (/** @type {LayoutBox[]} */ some) => Math.max(...some.map((box) => box.x + box.width));
  for (const rank of [...new Set(boxes.map((box) => box.rank))].sort((a, b) => a - b)) {
    const [row, inRank] = [rows.at(-1), boxes.filter((box) => box.rank === rank)];
    if (row && (rightOf(inRank) - leftOf(row) + 2 * GAP.margin) * ZOOM.readable <= room.width) row.push(...inRank);
    else rows.push(inRank);
  }
  /** @type {number[]} */
  const lanes = [];
  let y = GAP.margin;
  for (const row of rows) {
    const [dx, dy] = [GAP.margin - leftOf(row), y - Math.min(...row.map((box) => box.y))];
    for (const box of row) Object.assign(box, { x: box.x + dx, y: box.y + dy });
    y = Math.max(...row.map((box) => box.y + box.height)) + ROOMY.rank;
    lanes.push(y - ROOMY.rank / 2);
  }
  const joined = routes.map((route) => {
    const ends = [route.ports[0], route.ports[route.ports.length - 1]];
    const [from, to] = ends.map(({ box }) => rows.findIndex((row) => row.includes(box)));
    return from === to ? route : { ...route, ports: ends, lane: lanes[Math.min(from, to)] };
  });
  return { boxes, routes: joined, width: rightOf(boxes) + GAP.margin, height: y - ROOMY.rank + GAP.margin };
}

/**
 * One card under another, joined by arcs at their right.
 * @param {Scene} scene
 * @param {SceneLayout} across Gives the order.
 * @param {Room} room
 * @returns {SceneLayout}
 */
function stackedLayout({ cards }, across, room) {
  const fonts = cardFonts();
  const width = Math.max(CARD.narrowest, Math.min(STACK.widest, room.width - 2 * STACK.margin - STACK.arcs));
  let y = STACK.margin;
  const joinedFirst = [...across.boxes].sort((a, b) => Number(!a.links.length) - Number(!b.links.length));
  const boxes = new Map(
    joinedFirst.map((old) => {
      const box = { ...emptyBox(old.rank, old.card), x: STACK.margin, y, width };
      fillBox(box, old.card ?? cards[0], fonts, ROOMY);
      y += box.height + GAP.card;
      return [old, box];
    }),
  );
  const routes = across.routes.map(({ edge, ports, isBackward }) => {
    const ends = [ports[0].box, ports[ports.length - 1].box].map((old) => boxes.get(old) ?? old);
    const [from, to] = isBackward ? ends.reverse() : ends;
    return { edge, ports: [portOf(from, edge.from), portOf(to, edge.to)], isBackward: false, isArc: true };
  });
  return { boxes: [...boxes.values()], routes, width: width + 2 * STACK.margin + STACK.arcs, height: y + GAP.margin };
}
