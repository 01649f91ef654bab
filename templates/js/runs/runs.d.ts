/** Which of the entry's `times` the runs had, and one letter for each run's status. */
type RunStrip = [number, string];
type RunSeries = [number, (number | null)[]];

interface TestRuns {
  at?: number;
  failures?: number;
  runs?: RunStrip;
  since?: number;
  flaky?: boolean;
}

/** One node's entry, as catalog/render/run_data.py writes it. Times are minutes since 1970. */
interface NodeRuns {
  /** Each list is a first time, and then the steps to the next ones. */
  times?: number[][];
  at?: number;
  fault?: string;
  ranAt?: number;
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

type RunContent = (Node | string)[];
