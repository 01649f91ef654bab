"""The job that the action is a step of: its programs, its summary and its outputs."""

import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from catalog.commands.action.inputs import PREFIX


class Job:
    def __init__(self, environment: Mapping[str, str]) -> None:
        # The inputs hold the token, which is not passed on: dbt's `env_var` lets a pull request print any variable.
        self.environment = {name: value for name, value in environment.items() if not name.startswith(PREFIX)}

    def run(self, arguments: Sequence[str]) -> int:
        """Runs `catalog`, and gives its exit code."""
        return self._call(arguments, None)[0]

    def read(self, arguments: Sequence[str]) -> tuple[int, str]:
        """Runs `catalog`, and gives its exit code and what it printed."""
        return self._call(arguments, subprocess.PIPE)

    def summarise(self, arguments: Sequence[str]) -> tuple[int, str]:
        """Does as `read`, and also shows the output in the log and, as a block of code, in the job summary."""
        code, text = self.read(arguments)
        block = textwrap.indent(text, "    ")
        print(block, end="")
        # After a list, such as the end of a review, indented lines would join its last item. The comment ends the list.
        self.add_to_summary(f"\n<!-- -->\n\n{block}")
        return code, text

    def add_to_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def set_output(self, name: str, value: str) -> None:
        self._append("GITHUB_OUTPUT", f"{name}={value}\n")

    def _call(self, arguments: Sequence[str], stdout: int | None) -> tuple[int, str]:
        with subprocess.Popen(["catalog", *arguments], env=self.environment, stdout=stdout) as process:
            try:
                output = process.communicate()[0]
            except KeyboardInterrupt:
                # GitHub cancels a job with SIGINT to this process alone. `catalog` must stop dbt and free its leases.
                process.terminate()
                process.wait()
                raise
        return process.returncode, (output or b"").decode("utf-8", "replace")

    def _append(self, variable: str, text: str) -> None:
        with Path(self.environment[variable]).open("a", encoding="utf-8") as file:
            file.write(text)
