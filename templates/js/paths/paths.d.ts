/** See catalog/render/explorer/nodes.py. */
interface LineageNode {
  title: string;
  page: string;
  type: string;
  /** What it is counted as, such as `table`, `dataset` or `visual`. */
  noun: string;
  layer: string;
  colour: number;
  health: string;
  /** The colour that its health has earned, once the explorer has dated it. */
  tone?: string;
  parents: string[];
  children: string[];
  /** Those of its parents and children that dbt does not know of. */
  undeclaredParents?: string[];
  undeclaredChildren?: string[];
  hiddenParents: number;
  hiddenChildren: number;
  group: "table" | "metric" | "dashboard" | "other";
  directReaders?: string[];
  definition?: string;
  system?: string;
  /** Those of its parents that are jobs. */
  loaders?: string[];
}

type LineageEdge = [node: number, column: string, kind: string];
type LineageSide = "up" | "down";

/** See catalog/render/explorer/columns.py. */
interface LineageColumn {
  name: string;
  type?: string;
  anchor?: string;
  origin?: string;
  expression?: string;
  up?: LineageEdge[];
  down?: LineageEdge[];
  sensitive?: string[];
  inherited?: boolean;
  via?: [string, string];
  risky?: boolean;
}

interface LineageColumns {
  nodes: string[];
  columns: LineageColumn[];
  rows: LineageEdge[];
  readers: LineageEdge[];
  loaded: boolean;
  status: string;
  reason: string;
}

/** What a change to a column does to what uses it. See catalog/model/uses.py. */
type PathEffect = "value" | "rows" | "mention" | "untraced";

/** A column, or with an empty name, a node as a whole. */
interface PathLink {
  id: string;
  name: string;
  kind: string;
}

/** A place on a path. `kind` says how the path first came to it. */
interface PathStep extends PathLink {
  key: string;
  side: LineageSide | "";
  node: LineageNode;
  /** Both only for a column. */
  table?: LineageColumns;
  column?: LineageColumn;
  /** The key of the step that it was first reached from. */
  from: string;
  /** Where the path goes on from here, and where it would but for the limits. */
  next: Record<LineageSide, PathLink[]>;
  leftOut: Record<LineageSide, PathLink[]>;
}

/** Why a path starts where it does: the column is loaded there, lineage has a gap, or its origin is known. */
interface PathOrigin {
  kind: "loaded" | "gap" | "known";
  /** Such as `a constant`. */
  words: string;
}

interface ColumnPath {
  start: PathStep;
  steps: Map<string, PathStep>;
  /** From upstream to downstream, by the steps' keys. */
  edges: { from: string; to: string; kind: string }[];
}

interface PathLimits {
  /** Steps of each effect on each side, and out of any one. A step with more branches than that keeps half as many. */
  steps: number;
  branches: number;
  /** Tables whose columns are loaded, on each side. */
  tables?: number;
  /** Whether to include the upstream columns that decide rows. */
  uses: boolean;
  /** Keys of steps that are kept whatever the limits. */
  kept: Set<string>;
}

/** The address that shows what a step has no room for. */
type MoreLink = (step: PathStep, side: LineageSide) => string;

declare var CatalogPaths: {
  /** Null if there is no such column. */
  trace(id: string, name: string, limits: PathLimits): Promise<ColumnPath | null>;
  /** The path as lists, with all that a change affects, and the path of the column's sensitive mark. */
  describe(path: ColumnPath, moreLink?: MoreLink): Promise<HTMLElement>;
  effectOf(kind: string): PathEffect;
  /** How the path came to a step, such as `used in a join`. */
  wordsFor(kind: string): string;
  keyOf(id: string, name: string): string;
  /** Null for a column that is made from other columns. */
  originOf(step: PathStep): PathOrigin | null;
};
