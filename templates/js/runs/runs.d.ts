/** Which of the entry's `times` the runs had, and one letter for each run's status. */
type RunStrip = [number, string];
type RunSeries = [number, (number | null)[]];

interface TestRuns {
  at?: number;
  failures?: string;
  runs?: RunStrip;
  since?: number;
  flaky?: boolean;
}

/** One node's entry, as catalog/render/run_data.py writes it. Times are minutes since 1970. */
interface NodeRuns {
  /** Each list is a first time, and then the steps to the next ones. */
  times?: number[][];
  at?: number;
  /** The words of the status with this run's figures. Backticks mark names. */
  fault?: string;
  faultSince?: number;
  /** The same for a fault of its own, where another decides the status. */
  also?: string;
  alsoSince?: number;
  recoveries?: [at: number, words: string][];
  ranAt?: number;
  /** When a later run skipped it, or left it out. */
  skippedAt?: number;
  /** The oldest of its tests that pass. */
  passedAt?: number;
  seconds?: number;
  checkedAt?: number;
  loadedAt?: number;
  rows?: number;
  bytes?: number;
  since?: number;
  runs?: RunStrip;
  durations?: RunSeries;
  rowCounts?: RunSeries;
  rowsWritten?: RunSeries;
  changes?: [at: number, column: string, change: string, oldType: string, newType: string][];
  olderChanges?: number;
  tests?: Record<string, TestRuns>;
}

/** As catalog/render/profile_data.py writes it. */
interface TableProfile {
  at: number;
  rows: number;
  columns: ColumnProfile[];
}

interface ColumnProfile {
  name: string;
  nulls?: number;
  distinct?: number;
  approximate?: boolean;
  commonest?: [value: string, rows: number][];
  others?: number;
  edges?: string[];
  histogram?: (number | null)[];
  withheld?: string;
  anomalies?: [label: string, sentence: string][];
}

/** As catalog/render/fact_data.py writes it. Columns are by their anchors. */
interface ChangingFacts {
  table: [label: string, text: string][];
  columns: Record<string, [label: string, text: string][]>;
}

/** As catalog/render/usage_data.py writes it. Where usage is not known, it has only a summary and notes. */
interface TableUsage {
  summary: string;
  notes: string[];
  queries?: number;
  lastRead?: string;
  lastDay?: string;
  hasExactDays?: boolean;
  /** Oldest first. Null for a day that is not covered. */
  daily?: (number | null)[];
  consumers?: [name: string, path: string, queries: number | null][];
  /** By anchor. */
  columns?: Record<string, [queries: number | null, words: string]>;
  joins?: Record<string, string>;
}

type RunContent = (Node | string)[];

interface StatusReading {
  label: string;
  /** A status with a dash for its space, or `plain` for what has earned no colour. */
  tone: string;
  date: string;
}

declare var CatalogStatus: {
  /** How the status of the node with this page reads now. */
  read(path: string, status: string): Promise<StatusReading>;
  /** Fills in a badge that has `data-status` and `data-status-of`. */
  show(badge: HTMLElement): Promise<void>;
};
