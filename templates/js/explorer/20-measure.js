// The size of each card. Text wraps rather than shrinks.

const CARD = { narrowest: 132, pad: 14, line: 18, codeLine: 16, row: 26 };
const textRuler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** The same sizes as in 62-explorer.css. */
function cardFonts() {
  const style = getComputedStyle(document.body);
  const [sans, mono] = [style.getPropertyValue("--cat-font"), style.getPropertyValue("--cat-mono")];
  const [heading, title] = [`600 20px ${sans}`, `600 14px ${sans}`];
  return { heading, title, row: `13px ${sans}`, note: `12px ${sans}`, code: `12px ${mono}` };
}

/** @param {string} text @param {string} font */
function textWidth(text, font) {
  textRuler.font = font;
  return Math.ceil(textRuler.measureText(text).width);
}

/**
 * Breaks between words or else after an underscore where it can, and ends in `…` if the lines run out.
 * @param {string} text
 * @param {string} font
 * @param {number} width
 * @param {number} most
 */
function wrapText(text, font, width, most) {
  const lines = [];
  let rest = [...text.replace(/\s+/g, " ").slice(0, most * 130)];
  while (rest.length) {
    let end = rest.length;
    const fullWidth = textWidth(rest.join(""), font);
    if (fullWidth > width) {
      const isLast = lines.length === most - 1;
      end = Math.min(end, Math.ceil((end * width) / fullWidth) + 4);
      while (end > 1 && textWidth(rest.slice(0, end).join("") + (isLast ? "…" : ""), font) > width) end--;
      if (isLast) return [...lines, `${rest.slice(0, end).join("")}…`];
      const line = rest.slice(0, end);
      const joints = [" ,(", "_./"].map((marks) => line.findLastIndex((char) => marks.includes(char)) + 1);
      end = joints.find((joint) => joint > line.length / 4) ?? end;
    }
    lines.push(rest.slice(0, end).join("").trim());
    rest = rest.slice(end);
  }
  return lines;
}

/** @param {string | undefined} health */
function healthLabel(health) {
  return !health || health === "unknown" ? "" : health;
}

/** @param {SceneCard} card @param {ReturnType<typeof cardFonts>} fonts @param {Spacing} spacing */
function wantedWidth(card, fonts, spacing) {
  const widths = [
    textWidth(card.title, fonts.title),
    textWidth(card.subtitle + healthLabel(card.health), fonts.note) + (healthLabel(card.health) ? 30 : 0),
    ...card.rows.map((row) => textWidth(row.text, fonts.row) + (row.note ? textWidth(row.note, fonts.note) + 12 : 0)),
    ...card.rows.map((row) => textWidth(row.code?.slice(0, 60) ?? "", fonts.code)),
  ];
  return Math.min(spacing.widest, Math.max(CARD.narrowest, Math.max(...widths) + 2 * CARD.pad));
}

/**
 * @param {LayoutBox} box
 * @param {SceneCard} card
 * @param {ReturnType<typeof cardFonts>} fonts
 * @param {Spacing} spacing
 */
function fillBox(box, card, fonts, spacing) {
  const inner = box.width - 2 * CARD.pad;
  box.titleLines = wrapText(card.title, fonts.title, inner, 5);
  box.headHeight = box.height = 34 + CARD.line * box.titleLines.length;
  for (const row of card.rows) {
    // A name matters more than its type, but not more than a warning or a count.
    const noteWidth = row.note ? textWidth(row.note, fonts.note) + 8 : 0;
    const isCrowded = !row.noteLook && /^\D/.test(row.note ?? "") && textWidth(row.text, fonts.row) + noteWidth > inner;
    const lines = wrapText(row.text, fonts.row, inner - (isCrowded ? 0 : noteWidth), 5);
    const code = wrapText(row.code ?? "", fonts.code, inner, spacing.codeLines);
    const height = CARD.row + CARD.line * (lines.length - 1) + CARD.codeLine * code.length + (code.length ? 2 : 0);
    box.rows.push({ row: isCrowded ? { ...row, note: "" } : row, top: box.height, height, lines, code });
    box.height += height;
  }
  if (card.rows.length) box.height += 5;
}
