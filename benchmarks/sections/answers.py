"""How long `catalog mcp` takes to answer, as the SDK's client sees it."""

import sys
import time
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.measure import MeasurementError
from benchmarks.report import JUDGED, at_most, milliseconds, seconds, table
from benchmarks.trial import Trial

_TARGET = 100
_SAMPLES = 8
_LONGEST_START = 900


def answer_tables(trials: Sequence[Trial]) -> Iterator[str]:
    for trial in trials:
        ready, times = anyio.run(_measure, trial)
        if not times:
            raise MeasurementError("`catalog mcp` gave no answer.")
        rows = [
            (call, str(len(taken)), milliseconds(median(taken)), *at_most(max(taken), _TARGET, milliseconds))
            for call, taken in times.items()
        ]
        title = f"The slowest call to each tool, {trial.name} (first answer after {seconds(ready)})"
        yield table(title, ("Call", "Calls", "Median", *JUDGED), rows)


async def _measure(trial: Trial) -> tuple[float, dict[str, list[float]]]:
    """Asks about models from the most read to the least, and about the most read sources, which reach furthest."""
    trial.folder.mkdir(parents=True, exist_ok=True)
    arguments = ["-m", "catalog", "mcp", str(trial.artifacts.resolve()), "--no-cache"]
    started, times = time.perf_counter(), dict[str, list[float]]()
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=trial.folder)) as client:
        while (first := await client.call_tool("browse")).is_error:
            if "still being read" not in str(first.content) or time.perf_counter() - started > _LONGEST_START:
                return 0, {}
        ready = time.perf_counter() - started

        async def call(label: str, **given: object) -> dict[str, Any]:
            before = time.perf_counter()
            result = await client.call_tool(label.split()[0], given)
            times.setdefault(label, []).append(1000 * (time.perf_counter() - before))
            if result.is_error != label.endswith("wrong name"):
                raise MeasurementError(f"{label} {given} gave {result.content}")
            return result.structured_content or {}

        last = ""
        offsets = (sample * trial.models // _SAMPLES for sample in range(_SAMPLES))
        pages = [await call("browse", kind="model", offset=offset) for offset in offsets]
        names = [item["name"] for page in pages for item in page["found"]["items"][:1]]
        if "source (" in (first.structured_content or {})["counts"]["kind"]:
            names += [item["name"] for item in (await call("browse", kind="source"))["found"]["items"][:_SAMPLES]]
        for name in names:
            columns = (await call("describe a table", name=name)).get("columns", {})
            await call("search", query=name.replace("_", " "))
            await call("lineage of a table", name=name)
            await call("impact of a table", name=name)
            await call("join", from_table=name, to_table=last or name)
            await call("problems")
            await call("describe a wrong name", name=f"{name}x")
            for label in ("describe a column", "lineage of a column", "impact of a column") if columns else ():
                await call(label, name=f"{name}.{columns['items'][0]['name']}")
            last = name
    return ready, times
