"""Run in a dbt project: reads selections from cases.json and writes what dbt selects for each to answers.json.

It is a process of its own because dbt sets global state. `dbt ls` takes a moment for each case, so it answers a
sample, and the selector class behind it answers all.
"""

import json
from pathlib import Path

from dbt.cli.main import dbtRunner
from dbt.compilation import Linker
from dbt.config.selectors import selector_config_from_data
from dbt.graph import NodeSelector, parse_difference
from dbt_common.events.contextvars import task_contextvars
from yaml import safe_load

SAMPLE_EVERY = 60


def dbt_ls(manifest, case):
    options = [part for name, value in case.items() for part in (f"--{name}", value)]
    output = ["--resource-type", "all", "--output", "json", "--output-keys", "unique_id", "--no-write-json"]
    done = dbtRunner(manifest).invoke(["ls", *options, *output, "--log-level", "none", "--no-print"])
    assert done.success, done.exception
    return sorted(json.loads(line)["unique_id"] for line in done.result)


def main():
    parsed = dbtRunner().invoke(["parse", "--quiet"])
    assert parsed.success, parsed.exception
    manifest = parsed.result
    cases = json.loads(Path("cases.json").read_bytes())
    listed = {index: dbt_ls(manifest, cases[index]) for index in range(0, len(cases), SAMPLE_EVERY)}

    selector = NodeSelector(Linker().get_graph(manifest), manifest, include_empty_nodes=True)
    named = selector_config_from_data(safe_load(Path("selectors.yml").read_bytes()))
    answers = []
    with task_contextvars(project_root=str(Path.cwd())):
        for case in cases:
            select, exclude = ([case[name]] if name in case else None for name in ("select", "exclude"))
            spec = named[case["selector"]]["definition"] if "selector" in case else parse_difference(select, exclude)
            # Hooks are nodes to dbt, but `dbt ls` never lists them.
            selected = selector.get_selected(spec, warn_on_no_nodes=False)
            answers.append(sorted(id_ for id_ in selected if not id_.startswith("operation.")))
    assert all(answers[index] == ids for index, ids in listed.items()), "the selector class disagrees with dbt ls"
    Path("answers.json").write_text(json.dumps(answers), encoding="utf-8")


if __name__ == "__main__":
    main()
