"""Takes the values of credential variables out of a catalog, ids and tags included.

It comes after the history is joined and the selection is made, since both go by the real ids.
"""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import asdict

from catalog.audience.redact.generated_tokens import generated_tokens
from catalog.audience.redact.project_secrets import variables_in_projects
from catalog.model.catalog import Catalog
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter
from catalog.support.secrets import Secrets, own_secrets
from catalog.support.wording import counted


def secrets_for(catalog: Catalog, suspected: Iterable[str] = ()) -> Secrets:
    """Gives the secrets to mask: those in this process's environment, those that dbt had, and any `suspected`.

    A password such as `analytics` may be a name in the project too. Masking the name would spoil the catalog, and
    tell every reader what the password is.
    """
    variables = (*variables_in_projects(catalog), *(("DBT_ENV_SECRET", token) for token in sorted(suspected)))
    if not (secrets := own_secrets(variables)):
        return secrets
    names = {name.lower() for name in (*catalog.projects, *{node.package for node in catalog.nodes.values()})}
    return secrets.besides(set(map(str.lower, _names_in(catalog))) if secrets.has_words else (), names)


def known_and_suspected_secrets(catalog: Catalog, reporter: Reporter) -> Secrets:
    """Adds the tokens that only look like secrets. A comparison leaves those, as only one side may have its project."""
    if suspected := generated_tokens(catalog):
        reporter.note(
            f"Masked {counted(len(suspected), 'random-looking token')} in descriptions, tags or meta, since the "
            "manifest alone does not show what dbt read from the environment. To show any that is no secret, "
            "give the dbt project's folder as the input."
        )
    return secrets_for(catalog, suspected)


def without_secrets(catalog: Catalog, secrets: Secrets) -> Catalog:
    if not secrets:
        return catalog
    # One node at a time, so that a large catalog is never encoded whole, and shares what does not change.
    parts = {
        name: dict(map(secrets.masked, part.items())) if isinstance(part, Mapping) else secrets.masked(part)
        for name, part in asdict(catalog).items()
    }
    return replace(catalog, **parts)


def _names_in(catalog: Catalog) -> Iterator[str]:
    yield from (project.adapter for project in catalog.projects.values())
    for node in catalog.nodes.values():
        yield from (node.kind, node.materialized, node.layer, node.name, *node.name.split("_"), *node.fqn)
        yield from (column.name for column in node.columns)
        if node.relation:
            yield from (node.relation.database, node.relation.schema)
