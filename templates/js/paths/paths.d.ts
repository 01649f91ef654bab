/** See catalog/render/explorer/nodes.py. */
interface LineageNode {
  title: string;
  page: string;
  type: string;
  layer: string;
  colour: number;
  health: string;
  parents: string[];
  children: string[];
  hiddenParents: number;
  hiddenChildren: number;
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
  readers: string[];
  untraced: string[];
  status: string;
  reason: string;
  definition: string;
}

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
  table: LineageColumns;
  column?: LineageColumn;
  /** The steps that were first reached from this one. */
  next: PathStep[];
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
  /** Steps on each side, and out of any one. A step with more branches than that keeps half as many. */
  steps: number;
  branches: number;
  /** Whether to include uses in joins, filters and grouping. */
  uses: boolean;
  /** Keys of steps that are kept whatever the limits. */
  kept: Set<string>;
}

declare var CatalogPaths: {
  /** Null if there is no such column. */
  trace(id: string, name: string, limits: PathLimits): Promise<ColumnPath | null>;
  /** The path as lists, with the path of the column's sensitive mark. */
  describe(path: ColumnPath): Promise<HTMLElement>;
  keyOf(id: string, name: string): string;
  /** Null for a column that is made from other columns. */
  originOf(step: PathStep): PathOrigin | null;
};
