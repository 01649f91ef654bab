"""A review as JSON."""

import json

import msgspec

from catalog.commands.diff.changes import Review


def as_json(review: Review) -> str:
    return json.dumps(as_document(review), indent=2, ensure_ascii=False)


def as_document(review: Review) -> dict[str, object]:
    changes = [
        {
            **{key: getattr(change, key) for key in ("kind", "id", "name", "column", "before", "after", "file")},
            "explanation": change.explanation,
            "breaking": change.is_breaking,
            "weakened": change.is_weakening,
            "key": change.key,
            "accepted": change.accepted,
            "cause": change.cause
            and {"kind": change.cause.kind, "names": change.cause.names, "certain": change.cause.is_certain},
            "used_by": change.used_by,
            "use": change.use,
            "queries": change.queries,
            "affected": [
                {key: getattr(one, key) for key in ("id", "name", "type", "owner", "columns", "certain")}
                for one in change.affected
            ],
        }
        for change in review.changes
    ]
    return {
        "format": 1,
        "breaking": review.fails("breaking"),
        "weakened": review.fails("weakened"),
        "changes": changes,
        "failed_tests": msgspec.to_builtins(review.failed_tests),
        "unfinished": msgspec.to_builtins(review.unfinished),
        "row_counts": msgspec.to_builtins(review.row_counts),
        "null_shares": msgspec.to_builtins(review.null_shares),
        "notes": [*review.notes, *review.unused_acceptances],
    }
