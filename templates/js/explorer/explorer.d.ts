/** What the address holds. A null list stands for the view's own choice. */
interface ExplorerView {
  node: string;
  column: string;
  layer: string;
  folder: string;
  uses: boolean;
  /** Nodes whose parents are shown, whose children are, and whose columns are. */
  up: string[] | null;
  down: string[] | null;
  open: string[] | null;
  /** What was picked out of a fold. */
  show: string[];
  /** The centre of the picture and its scale, once the reader has moved it. */
  at: number[] | null;
}

/** A list that is too long to draw. */
interface SceneChoices {
  title: string;
  items: { label: string; note?: string; view: Partial<ExplorerView> }[];
}

/** What a click does: change the view, offer choices, or leave for a page. */
interface SceneAction {
  label: string;
  view?: Partial<ExplorerView>;
  choices?: SceneChoices;
  href?: string;
  expanded?: boolean;
}

interface SceneRow {
  key: string;
  text: string;
  look: "plain" | "lit" | "picked" | "link" | "remark";
  note?: string;
  noteLook?: string;
  code?: string;
  action?: SceneAction;
}

interface SceneCard {
  key: string;
  title: string;
  subtitle: string;
  colour: number;
  look: "node" | "focus" | "fold";
  health?: string;
  tone?: string;
  /** Stands outside all other cards, on this side. */
  side?: LineageSide;
  action?: SceneAction;
  rows: SceneRow[];
  handles?: Partial<Record<LineageSide, SceneAction & { text: string }>>;
}

/** Each end is the key of a row, or of a card. */
interface SceneEdge {
  from: string;
  to: string;
  look: "plain" | "lit" | "use" | "loose";
  width?: number;
}

interface Scene {
  title: string;
  hint: string;
  crumbs: SceneAction[];
  cards: SceneCard[];
  edges: SceneEdge[];
  /** The same facts in words. */
  list: HTMLElement;
}

/** A card, or the gap that a long edge passes through, with its place. */
interface LayoutBox {
  card?: SceneCard;
  rank: number;
  x: number;
  y: number;
  width: number;
  height: number;
  headHeight: number;
  titleLines: string[];
  rows: { row: SceneRow; top: number; height: number; lines: string[]; code: string[] }[];
  links: { other: LayoutBox; offset: number; otherOffset: number }[];
}

interface LayoutPort {
  box: LayoutBox;
  offset: number;
}

interface SceneLayout {
  boxes: LayoutBox[];
  routes: { edge: SceneEdge; ports: LayoutPort[]; isBackward: boolean }[];
  width: number;
  height: number;
}

interface LineageFolder {
  layer: string;
  name: string;
  colour: number;
  size: number;
  failing: number;
}
