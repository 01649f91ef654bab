"""What happened to a table's data, in sentences."""

from collections.abc import Iterator

from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.review.data.fields import is_identifier
from catalog.commands.review.data.results import ColumnData, TableData
from catalog.support.wording import counted

_COLUMNS_LISTED = 5


def in_words(table: TableData) -> str:
    """Gives Markdown that follows the table's name."""
    if table.status == "not_compared":
        sentences = [f"Not compared: {table.reason}."]
    elif table.is_new:
        sentences = ["New." if table.rows_after is None else f"New, with {counted(table.rows_after, 'row')}."]
    else:
        sentences = list(_same(table) if table.status == "same" else _differences(table))
    if table.varying_columns:
        sentences.append(f"Left out, as they differ on every run: {quoted_list(table.varying_columns, 3)}.")
    if table.read_by:
        sentences.append(f"Read by {quoted_list(table.read_by, 4)}.")
    return " ".join(sentences)


def _same(table: TableData) -> Iterator[str]:
    if table.one_in > 1:
        yield f"No difference in a sample of 1 key in {table.one_in:,}, as the table is over the size limit."
    elif table.rows_before == 0:
        yield "Empty, before and after."
    else:
        yield (
            "Same rows, and the same values in the columns that both versions have."
            if table.is_reshaped
            else "Identical."
        )


def _differences(table: TableData) -> Iterator[str]:
    before, after = table.rows_before or 0, table.rows_after or 0
    if table.one_in > 1:
        yield f"Sampled by key, 1 in {table.one_in:,}, as the table is over the size limit."
    moved = [
        f"{count:,} {what}" for count, what in ((table.rows_removed, "removed"), (table.rows_added, "added")) if count
    ]
    if not moved:
        yield "Same rows."
    else:
        yield f"{f'{before:,} → ' if before != after else ''}{counted(after, 'row')}: {', '.join(moved)}."
    if table.fans_out:
        key = quoted_list(table.matched_by, 3)
        yield f"{table.repeated_after:,} rows now share their {key}, so a join may fan out."
    columns = [one for one in table.columns if one.changed_rows or not is_identifier(one.name)]
    columns.sort(key=lambda one: (-one.changed_rows, -abs(one.sum_change or 0)))
    is_ambiguous = bool(table.repeated_before or table.repeated_after) and not table.fans_out
    yield from (_column(one, 0 if moved else after, is_ambiguous) for one in columns[:_COLUMNS_LISTED])
    if rest := [one.name for one in columns[_COLUMNS_LISTED:]]:
        yield f"Also different: {quoted_list(rest, 6)}."
    if withheld := [
        one.name for one in columns[:_COLUMNS_LISTED] if one.is_sum_withheld and not is_identifier(one.name)
    ]:
        yield (
            f"The change in the sum of {quoted_list(withheld, 3)} is withheld, as that may be made from a column or a "
            "table that is marked as sensitive."
        )
    if not table.has_key and table.rows_removed and table.rows_added:
        yield "It has no key, so a changed row may count as one removed and one added."
    if table.needs_full_refresh:
        yield "It is incremental, so its older rows in production stay as they are until a full refresh."
    if table.reason:
        yield f"{table.reason}."


def _column(column: ColumnData, out_of: int, is_ambiguous: bool) -> str:
    name, share = quoted(column.name), None if is_identifier(column.name) else column.sum_change
    if not column.changed_rows:
        return f"The sum of {name} {_moves(share or 0)}."
    rows = f"{'about ' * is_ambiguous}{column.changed_rows:,}{f' of {out_of:,}' if out_of else ''}"
    return f"{name} differs in {rows}{'' if share is None else f', and its sum {_moves(share)}'}."


def _moves(share: float) -> str:
    if not share:
        return "is the same"
    amount = "by under 0.1%" if abs(share) < 0.001 else f"{abs(share):,.1%}"
    return f"{'rises' if share > 0 else 'falls'} {amount}"
