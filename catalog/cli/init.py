"""`catalog init`."""

from enum import StrEnum
from typing import Annotated

import typer

from catalog.cli.common import Config, Store, start
from catalog.support.errors import CatalogError


class Service(StrEnum):
    AUTO = "auto"
    GITHUB = "github"
    GITLAB = "gitlab"
    AIRFLOW = "airflow"


def init(
    place: Annotated[
        str, typer.Argument(metavar="INPUT", help="A dbt project, or a folder of its artifacts. Default: this folder.")
    ] = ".",
    ci: Annotated[
        Service | None,
        typer.Option(
            "--ci", case_sensitive=False, help="Also write the jobs for this CI service. `auto` detects the service."
        ),
    ] = None,
    iam_policy: Annotated[
        bool, typer.Option("--iam-policy", help="Print the IAM policy that `catalog update` needs, and write nothing.")
    ] = False,
    review_iam_policy: Annotated[
        bool, typer.Option("--review-iam-policy", help="Print the narrower IAM policy for a pull request's job.")
    ] = False,
    store: Store = None,
    config: Config = None,
) -> None:
    """Write a starting mkdocs.yml, and optionally the jobs for CI.

    It also adds the catalog's output folders to .gitignore. No existing file is overwritten.
    """
    if iam_policy + review_iam_policy + bool(ci) > 1:
        raise CatalogError("--ci, --iam-policy and --review-iam-policy each do a job of their own. Give one at a time.")
    if iam_policy or review_iam_policy:
        import json

        from catalog.commands.update.policy import review_policy, update_policy
        from catalog.settings.flags import Flags

        setup = start(config, Flags(inputs=None if place == "." else [place], store=store), no_cache=True)
        policy_for = update_policy if iam_policy else review_policy
        typer.echo(json.dumps(policy_for(setup.settings), indent=2))
        return
    if config or store:
        raise CatalogError("--config and --store apply only to the IAM policies. Set `store` in mkdocs.yml instead.")
    from catalog.cli.console import ConsoleReporter
    from catalog.commands.authoring.init import init as write

    typer.echo("\n".join(write(place, ConsoleReporter(), ci.value if ci else "")))
