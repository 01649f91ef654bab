"""Whether dbt has run since a channel's last alert. A dbt that cannot start leaves its last results in place."""

from collections.abc import Sequence

from catalog.enrich.history import Recording
from catalog.enrich.history.files import RUNS, RunFile
from catalog.model.history import to_millis

_RUNS_REMEMBERED = 500


def runs_shown(recording: Recording, *, is_generated: bool) -> tuple[str, ...]:
    """Names the runs in a job's artifacts that count as proof that dbt ran."""
    runs = [record for record in recording.current if isinstance(record, RunFile)]
    artifacts = {artifact.name: artifact for artifact in recording.project.artifacts}
    results, made_at = artifacts.get("run_results.json"), artifacts["manifest.json"].generated_at
    if results and results.note:
        # A later dbt command overwrote the results, which the job may have recorded before.
        return tuple(sorted(name for name in recording.archive.rollup.files if name.startswith(RUNS))[-1:])
    # A manifest newer than a freshness check is from a later command, and it is that one's results that count.
    began = to_millis(made_at) if made_at and not is_generated else 0
    return tuple(run.name for run in runs if not run.is_freshness or run.at >= began)


def with_runs(seen: Sequence[str], shown: Sequence[str]) -> tuple[str, ...]:
    """Adds runs to those seen. Names sort by time, so a run too old to be remembered is never taken for new."""
    return tuple(sorted({*seen, *shown})[-_RUNS_REMEMBERED:])
