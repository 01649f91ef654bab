"""How the data differs between the two sides, where both were profiled."""

from collections.abc import Mapping

from catalog.commands.diff.changes import NullShare, Review, RowCount
from catalog.model.catalog import Catalog
from catalog.read.profiles import StoredTable
from catalog.support.frozen import replace

_LEAST_CHANGE = 0.005


def with_profiles(
    review: Review, new: Catalog, before: Mapping[str, StoredTable], after: Mapping[str, StoredTable]
) -> Review:
    """Adds the rows and the shares of nulls that differ. A profile's count of rows replaces any other."""
    pairs = {id_: (before[id_], table) for id_, table in after.items() if before.get(id_, table) != table}
    rows = [count for count in review.row_counts if count.id not in pairs]
    nulls = []
    for id_, (was, now) in pairs.items():
        title = new.nodes[id_].title
        if was.rows != now.rows:
            rows.append(RowCount(id_, title, was.rows, now.rows))
        for name in (name for name in now.columns if name in was.columns and was.rows and now.rows):
            shares = was.columns[name].nulls / was.rows, now.columns[name].nulls / now.rows
            if abs(shares[1] - shares[0]) >= _LEAST_CHANGE or bool(shares[0]) != bool(shares[1]):
                nulls.append(NullShare(id_, title, name, *shares))
    return replace(review, row_counts=tuple(rows), null_shares=tuple(nulls))
