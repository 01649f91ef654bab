// Panning and zooming, by mouse, touch and keyboard.

const ZOOM = { least: 0.1, legible: 0.65, readable: 0.86, most: 2.5, step: 1.25 };
const DRAG_THRESHOLD = 5;
/** @type {Record<string, [number, number]>} */
const PAN_KEYS = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };

class Camera {
  /**
   * @param {SVGSVGElement} svg
   * @param {SVGGElement} picture
   * @param {() => void} onMove Called when the reader moves it.
   */
  constructor(svg, picture, onMove) {
    this.svg = svg;
    this.picture = picture;
    this.onMove = onMove;
    this.x = 0;
    this.y = 0;
    this.scale = 1;
    this.size = { width: 1, height: 1 };
    this.listenToPointers();
    svg.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    svg.addEventListener("keydown", (event) => this.onKey(event));
    svg.addEventListener("focusin", ({ target }) => {
      if (target !== svg && target instanceof SVGGraphicsElement && target.matches(":focus-visible"))
        this.reveal(target.getBBox());
    });
  }

  get frame() {
    return this.svg.getBoundingClientRect();
  }

  /** The point of the picture that is in the middle, and the scale. */
  get at() {
    const { width, height } = this.frame;
    const centre = [(width / 2 - this.x) / this.scale, (height / 2 - this.y) / this.scale];
    return [...centre.map(Math.round), Number(this.scale.toPrecision(3))];
  }

  set at([x, y, wanted]) {
    const { width, height } = this.frame;
    const scale = this.allowed(wanted);
    this.place(width / 2 - x * scale, height / 2 - y * scale, scale);
  }

  get fittingScale() {
    return Math.min(1, this.frame.width / this.size.width, this.frame.height / this.size.height);
  }

  /** However large the picture, the reader can zoom out until it fits. @param {number} scale */
  allowed(scale) {
    return Math.min(ZOOM.most, Math.max(Math.min(ZOOM.least, this.fittingScale), scale));
  }

  /** @param {number} x @param {number} y */
  place(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    this.picture.setAttribute("transform", `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${scale})`);
  }

  /** The picture is too large to be seen whole, and any further zooming out makes its text illegible. */
  get isAtLegibleLimit() {
    return this.fittingScale < ZOOM.legible && this.scale <= ZOOM.legible;
  }

  /** As much of the picture as stays legible. From there, all of it, as a map. */
  fit() {
    const [x, y] = this.at;
    this.frameAround(x, y, this.isAtLegibleLimit ? 0 : ZOOM.legible);
  }

  /** All of the picture if its text stays readable, or else as much as fits around a point. */
  frameAround(/** @type {number} */ x, /** @type {number} */ y, least = ZOOM.readable) {
    const scale = Math.max(least, this.fittingScale);
    /** @param {number} wanted @param {number} whole @param {number} seen */
    const within = (wanted, whole, seen) =>
      seen >= whole ? whole / 2 : Math.min(Math.max(wanted, seen / 2), whole - seen / 2);
    const { width, height } = this.frame;
    this.at = [within(x, this.size.width, width / scale), within(y, this.size.height, height / scale), scale];
  }

  /** Moves as little as will bring a part of the picture into view. */
  reveal(/** @type {{x: number, y: number, width: number, height: number}} */ part) {
    /** @param {number} shift @param {number} start @param {number} length @param {number} seen */
    const nudge = (shift, start, length, seen) =>
      Math.max(Math.min(shift, seen - GAP.margin - (start + length) * this.scale), GAP.margin - start * this.scale);
    this.place(
      nudge(this.x, part.x, part.width, this.frame.width),
      nudge(this.y, part.y, part.height, this.frame.height),
    );
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.place(this.x + dx, this.y + dy);
    this.onMove();
  }

  /** @param {number} factor */
  zoom(factor, x = this.frame.width / 2, y = this.frame.height / 2) {
    const scale = this.allowed(this.scale * factor);
    this.place(x - ((x - this.x) * scale) / this.scale, y - ((y - this.y) * scale) / this.scale, scale);
    this.onMove();
  }

  /** The wheel alone scrolls the page, since the picture fills the screen and has a list below it. */
  onWheel(/** @type {WheelEvent} */ event) {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    const unit = event.deltaMode ? 30 : 1;
    const { left, top } = this.frame;
    if (!isZoom) this.pan(-event.deltaX * unit, 0);
    else {
      // A pinch on a trackpad comes as small steps with the control key.
      const change = Math.max(-0.25, Math.min(0.25, -event.deltaY * unit * 0.01));
      this.zoom(Math.exp(change), event.clientX - left, event.clientY - top);
    }
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PAN_KEYS) this.pan(...PAN_KEYS[event.key]);
    else if (event.key === "+" || event.key === "=") this.zoom(ZOOM.step);
    else if (event.key === "-") this.zoom(1 / ZOOM.step);
    else if (event.key === "0") {
      this.fit();
      this.onMove();
    } else return;
    event.preventDefault();
  }

  listenToPointers() {
    /** @type {Map<number, [number, number]>} */
    const pointers = new Map();
    let isDragging = false;
    this.svg.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) {
        pointers.clear();
        isDragging = false;
      }
      if (!event.button) pointers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    this.svg.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y, buttons }) => {
      const before = pointers.get(pointerId);
      if (!before || !buttons) return;
      const [dx, dy] = [x - before[0], y - before[1]];
      if (!isDragging && Math.hypot(dx, dy) < DRAG_THRESHOLD) return;
      isDragging = true;
      this.svg.setPointerCapture(pointerId);
      pointers.set(pointerId, [x, y]);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      if (!other) return this.pan(dx, dy);
      const spread =
        Math.hypot(x - other[0], y - other[1]) / (Math.hypot(before[0] - other[0], before[1] - other[1]) || 1);
      return this.zoom(spread, other[0] - this.frame.left, other[1] - this.frame.top);
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      this.svg.addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
    // The end of a drag is no click.
    const swallow = (/** @type {MouseEvent} */ event) => {
      if (!isDragging || !event.detail) return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.svg.addEventListener("click", swallow, true);
  }
}
