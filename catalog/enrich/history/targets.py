"""Which of a project's histories a set of artifacts belongs to.

dbt names its target only in run_results.json, and only when it was asked for one. Without a name, the schemas that the
models are built in tell production from a laptop.
"""

from collections import Counter
from contextlib import suppress

from catalog.enrich.history.files import RUNS, RunFile, UnreadableError, decode, digest, is_record
from catalog.model.addresses import segment
from catalog.model.catalog import Catalog, Project
from catalog.model.history import to_millis
from catalog.support.place import Place
from catalog.support.reporter import Reporter

DEFAULT = "default"
_LIKELIEST = (DEFAULT, "prod", "production")
_RUNS_LOOKED_AT = 200


def model_schemas(catalog: Catalog, project: Project) -> Counter[str]:
    """How many models each `database.schema` holds. Sources and snapshots are often the same for every target."""
    return Counter(
        f"{node.relation.database}.{node.relation.schema}".casefold()
        for node in catalog.tables()
        if node.kind == "model" and node.project == project.name and node.relation and not node.is_stub
    )


def target_folder(project: Project, schemas: Counter[str], targets: Place, reporter: Reporter) -> str:
    if named := [invocation for invocation in project.invocations if invocation.target]:
        return segment(max(named, key=lambda invocation: to_millis(invocation.at) if invocation.at else 0).target)
    existing = targets.folders()
    # A build without a name may be a laptop's, so it never joins a named history. Freshness can never have a name.
    is_build = any(invocation.results for invocation in project.invocations)
    if not is_build and project.target:
        return segment(project.target)
    others = [folder for folder in existing if folder != DEFAULT]
    candidates = [DEFAULT] if is_build else [*filter(existing.__contains__, _LIKELIEST), *others]
    verdicts = {}
    for folder in dict.fromkeys(candidates):
        verdicts[folder] = _is_built_in(targets.inside(folder), schemas)
        if verdicts[folder]:
            return folder
    if len(existing) == 1 and verdicts.get(existing[0], False) is None:
        return existing[0]
    chosen = DEFAULT
    if verdicts.get(DEFAULT) is False:
        chosen = f"{DEFAULT}-{digest(max(sorted(schemas), key=schemas.__getitem__))[:8]}"
    if unused := [folder for folder in existing if folder != chosen]:
        reporter.note(
            f"The artifacts of {project.name} name no target, so its '{chosen}' history was used. To use another "
            f"({', '.join(unused[:5])}), pass --target to dbt, or set health.target in mkdocs.yml."
        )
    return chosen


def _is_built_in(history: Place, schemas: Counter[str]) -> bool | None:
    """Whether half of the models or more are in the schemas of the history's last build. None if that is unknown."""
    names = sorted(filter(is_record, history.sizes(RUNS)), reverse=True) if schemas else []
    for name in names[:_RUNS_LOOKED_AT]:
        # The archive reports a damaged file when it is opened.
        with suppress(UnreadableError):
            if built := decode(history.read(name) or b"", RunFile).model_schemas:
                return 2 * sum(schemas[schema] for schema in built) >= schemas.total()
    return None
