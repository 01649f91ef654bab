"""How `select`, `exclude`, `selector` and an audience together decide what is kept."""

from collections.abc import Mapping

from catalog.audience.selection.collected import collected_nodes_to_hide
from catalog.audience.selection.derived import MadeFromHidden, without_columns
from catalog.audience.selection.evaluate import Evaluator
from catalog.audience.selection.restrict import Cut, restricted
from catalog.audience.selection.syntax import parse
from catalog.model.catalog import Catalog
from catalog.settings.audiences import Audience
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter


def selected_ids(catalog: Catalog, select: str = "", exclude: str = "", selector: str = "") -> set[str]:
    """The nodes and tests that `dbt ls` lists. Raises CatalogError if there are none."""
    return _choose(Evaluator(catalog), select, exclude, selector, Reporter())


def cut(
    catalog: Catalog,
    select: str,
    exclude: str,
    selector: str,
    reporter: Reporter,
    audience: Audience | None = None,
    *,
    excluded_by: str = "",
) -> Cut:
    """Gives the catalog with no trace of what is left out. An audience narrows the selection, and never widens it.

    Whatever the selector `excluded_by` leaves out with an `exclude` is left out too.
    """
    audience = audience or Audience()
    narrower = (audience.select, audience.exclude, audience.selector)
    if not "".join((select, exclude, selector, excluded_by, *narrower)).strip():
        _note_default_selectors(catalog, reporter)
        return Cut(catalog)
    evaluator = Evaluator(catalog)
    ids = _choose(evaluator, select, exclude, selector, reporter) & _choose(evaluator, *narrower, reporter)
    withheld = _excluded_by(catalog, excluded_by.strip())
    ids -= withheld
    if unmatched := _unmatched_terms(evaluator, audience.exclude):
        raise CatalogError(
            f"The audience's exclusion `{unmatched[0]}` matches nothing, so what it should hide may be shown. "
            "Correct it in mkdocs.yml, or remove it."
        )
    excluded = withheld | evaluator.subtracted | evaluator.ids(parse(exclude)) | evaluator.ids(parse(audience.exclude))
    derived = MadeFromHidden(catalog, ids, excluded)
    ids -= derived.nodes
    ids -= collected_nodes_to_hide(catalog, ids)
    if withheld and not ids:
        raise CatalogError(f"The selection matches only what `{excluded_by}`, the selector in mkdocs.yml, excludes.")
    if ids.isdisjoint(catalog.nodes):
        cause = "only tests, which appear on their tables" if ids else "nothing that the audience also selects"
        raise CatalogError(f"The selection matches {cause}. Widen it; a leading `+` adds the tables upstream.")
    if ids == evaluator.everything():
        return Cut(catalog)
    return restricted(without_columns(catalog, derived.columns), ids, excluded)


def _excluded_by(catalog: Catalog, selector: str) -> set[str]:
    if not selector:
        return set()
    evaluator = Evaluator(catalog)
    kept = evaluator.named(selector)
    return evaluator.subtracted - kept


def _note_default_selectors(catalog: Catalog, reporter: Reporter) -> None:
    for project in catalog.projects.values():
        for name, entry in project.selectors.items():
            if isinstance(entry, Mapping) and entry.get("default") is True:
                reporter.note(
                    f"As in dbt's own docs, the default selector `{name}` hides nothing. "
                    f"To show only what it selects, pass `--selector {name}`."
                )


def _choose(evaluator: Evaluator, select: str, exclude: str, selector: str, reporter: Reporter) -> set[str]:
    ids = evaluator.everything()
    if selector.strip():
        ids &= evaluator.named(selector.strip())
    if select.strip():
        ids &= evaluator.ids(parse(select))
    ids -= evaluator.ids(parse(exclude))
    given = {"selector": selector, "select": select, "exclude": exclude}
    described = " and ".join(f"{name} `{text[:200]}`" for name, text in given.items() if text.strip())
    if described and not ids:
        raise CatalogError(
            f"The selection ({described}) matches nothing. Check its spelling and letter case with `dbt ls`. "
            "If you have just edited the project, run dbt again or pass --generate."
        )
    for term in _unmatched_terms(evaluator, f"{select} {exclude}"):
        reporter.warn(f"The selection `{term}` matches nothing. Check its spelling and letter case.")
    return ids


def _unmatched_terms(evaluator: Evaluator, text: str) -> list[str]:
    return [term for term in text.split() if not evaluator.ids(parse(term))]
