// The picture as it is saved: with a title, a key and whole formulas, and without the links and buttons.

/** @type {Spacing} */
const ON_A_SHEET = { widest: 380, rank: 64, codeLines: Infinity, top: GAP.margin };
const SHEET = { narrowest: 560, titleLine: 26, keyLine: 22, sample: 34 };
const NODE_KEY = { plain: "Data flows this way", undeclared: "The same, but not declared in dbt", loose: "Leads to what is not drawn" };

/** @param {SceneCard} card @returns {SceneCard} */
function savedCard(card) {
  const handles = Object.entries(card.handles ?? {}).filter(([, handle]) => !handle.expanded);
  const rows = card.rows.filter((row) => row.look !== "link" || row.action?.choices);
  const subtitle = card.action?.choices && card.look === "fold" ? "not drawn" : card.subtitle;
  return { ...card, subtitle, rows, handles: Object.fromEntries(handles) };
}

/** Each entry draws its own sample. @param {Scene} scene @param {SceneCard[]} cards */
function keyEntries({ edges, key = NODE_KEY }, cards) {
  /** @type {[string, (x: number, y: number) => Element][]} */
  const entries = [];
  for (const [look, words] of Object.entries(key)) {
    if (!edges.some((edge) => edge.look === look)) continue;
    entries.push([
      words,
      (x, y) => {
        const d = `M${x} ${y}h${SHEET.sample - 8}`;
        const line = svgElement("path", { class: "cat-x-line", d, "stroke-width": 2 });
        return svgElement("g", { class: `cat-x-edge cat-x-${look}` }, line);
      },
    ]);
  }
  if (cards.some((card) => Object.keys(card.handles ?? {}).length)) {
    entries.push(["Neighbours that are not drawn", (x, y) => textShape("count", x + 13, y + 4, "+n")]);
  }
  const layers = new Map(cards.flatMap(({ layer, colour }) => (layer ? [[layer, colour]] : [])));
  for (const [layer, colour] of [...layers].sort((a, b) => a[1] - b[1])) {
    entries.push([layer, (x, y) => withColour(boxShape("stripe", [x + 14, y - 6, 12, 12, 3]), colour)]);
  }
  return entries;
}

/** @param {Scene} scene @param {string} siteTitle */
function drawSheet(scene, siteTitle) {
  const fonts = cardFonts();
  const cards = scene.cards.map(savedCard);
  const inner = Math.max(SHEET.narrowest, layOut({ ...scene, cards }, ON_A_SHEET).width) - 2 * GAP.margin;
  const title = wrapText(scene.title, fonts.heading, inner, 3);
  const below = GAP.margin + SHEET.titleLine * title.length;
  const layout = layOut({ ...scene, cards }, { ...ON_A_SHEET, top: below + 28 });
  /** @type {Element[]} */
  const shapes = [
    ...title.map((line, at) => textShape("heading", GAP.margin, GAP.margin + at * SHEET.titleLine, line)),
    textShape("note", GAP.margin, below - 4, wrapText(siteTitle, fonts.note, inner, 1)[0] ?? ""),
    ...drawLayout(layout),
  ];
  let [x, y] = [GAP.margin, layout.height - 10];
  for (const [words, sample] of keyEntries(scene, cards)) {
    const width = SHEET.sample + textWidth(words, fonts.note);
    if (x > GAP.margin && x + width > GAP.margin + inner) [x, y] = [GAP.margin, y + SHEET.keyLine];
    shapes.push(sample(x, y), textShape("note", x + SHEET.sample, y + 4, words));
    x += width + 20;
  }
  return { picture: svgElement("g", {}, ...shapes), width: inner + 2 * GAP.margin, height: y + 30 };
}

/**
 * @param {Scene} scene
 * @param {"svg" | "png"} format
 * @param {SVGSVGElement} svg Lends its styles.
 * @param {string} siteTitle
 * @returns {Promise<boolean>} False if the picture is too large.
 */
async function saveScene(scene, format, svg, siteTitle) {
  const { picture, ...size } = drawSheet(scene, siteTitle);
  const parts = /** @type {const} */ ([picture, size, getComputedStyle(svg.parentElement ?? svg).backgroundColor]);
  svg.append(picture);
  const made = format === "svg" ? pictureAsSvg(...parts, `Lineage: ${scene.title}`) : pictureAsPng(...parts);
  picture.remove();
  const blob = await made;
  if (blob) offerDownload(blob, `lineage-${scene.title.replace(/[^\p{L}\p{N}_.]+/gu, "-").slice(0, 100)}.${format}`);
  return Boolean(blob);
}
