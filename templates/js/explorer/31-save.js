// Turns a picture into a file, in the colours that it has on the screen.

const SAVED_PROPERTIES = ["fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "stroke-dasharray"];
const SAVED_TEXT_PROPERTIES = ["fill", "font-family", "font-size", "font-weight", "text-anchor"];
// Every browser can make a canvas of this many pixels, and with sides this long.
const CANVAS_LIMITS = { pixels: 16_000_000, side: 16_000 };

/** @param {SVGGElement} picture */
function shapesIn(picture) {
  return [...picture.querySelectorAll("path:not(.cat-x-reach), text")].map((shape) => ({
    shape,
    style: getComputedStyle(shape),
  }));
}

/** @param {SVGGElement} picture @param {Room} size @param {string} background @param {string} title */
function pictureAsSvg(picture, { width, height }, background, title) {
  const paper = svgElement("rect", { width, height, fill: background });
  const root = svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svgElement("title", {}, title),
    paper,
  );
  for (const { shape, style } of shapesIn(picture)) {
    const copy = /** @type {Element} */ (shape.cloneNode(true));
    for (const name of ["class", "style"]) copy.removeAttribute(name);
    for (const name of shape.tagName === "text" ? SAVED_TEXT_PROPERTIES : SAVED_PROPERTIES) {
      copy.setAttribute(name, style.getPropertyValue(name));
    }
    root.append(copy);
  }
  // XML has no way to write most control characters.
  const text = new XMLSerializer().serializeToString(root).replace(/\p{Cc}/gu, " ");
  return new Blob([text], { type: "image/svg+xml" });
}

/**
 * Paints the shapes itself, because a strict policy forbids loading the SVG as an image.
 * @param {SVGGElement} picture
 * @param {Room} size
 * @param {string} background
 * @returns {Promise<Blob | null>}
 */
function pictureAsPng(picture, { width, height }, background) {
  const scale = Math.min(
    2,
    Math.sqrt(CANVAS_LIMITS.pixels / (width * height)),
    CANVAS_LIMITS.side / Math.max(width, height),
  );
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(scale, scale);
  pen.fillStyle = background;
  pen.fillRect(0, 0, width, height);
  for (const { shape, style } of shapesIn(picture)) {
    const outline = new Path2D(shape.getAttribute("d") ?? "");
    if (style.fill !== "none") {
      Object.assign(pen, { fillStyle: style.fill, globalAlpha: Number(style.fillOpacity) });
      if (shape.tagName === "text") {
        pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
        pen.textAlign = /** @type {CanvasTextAlign} */ (style.textAnchor.replace("middle", "center"));
        pen.fillText(shape.textContent ?? "", Number(shape.getAttribute("x")), Number(shape.getAttribute("y")));
      } else pen.fill(outline);
    }
    if (style.stroke !== "none") {
      Object.assign(pen, { strokeStyle: style.stroke, globalAlpha: Number(style.strokeOpacity) });
      pen.lineWidth = parseFloat(style.strokeWidth);
      pen.setLineDash(style.strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
      pen.stroke(outline);
    }
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** @param {Blob} blob @param {string} name */
function offerDownload(blob, name) {
  const href = URL.createObjectURL(blob);
  Catalog.el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
