"""What search knows of English. It is all data, which the index carries to the browser."""

import re
from functools import lru_cache
from string import ascii_lowercase

STOP_WORDS = frozenset(
    """
    about all an and any are as at be been being but by can could did do does doing don each every find for from get
    give got had has have how i if in into is it its look looking many me much my need of on or our per please see
    should show so some tell than that the their them there these they this those to until us use used versus vs want
    was we were what when where which who whom whose why will with would you your
    """.split()  # noqa: SIM905
) | frozenset(ascii_lowercase)

ENDINGS = (
    ("(?<=[a-z]{2}[a-oq-z])l(y|ies)$", ""),
    ("(?<=[a-z]{2}[a-rt-z])s$|(?<=^id)s$", ""),
    ("(?<=[a-z]{2}[a-df-z])ed$|(?<=[a-z]{3})ing$", ""),
    ("(?<=[a-z]{3})e$", ""),
    ("(?<=[a-z]{2}[a-rt-z])s$", ""),
    ("(?<=[a-z]{2}([bdglmnprt]))\\1$", ""),
    ("(?<=[a-z]{2})y$", "i"),
)
"""Replacements, made in turn, that leave a word's stem. Each must mean the same in Python and in JavaScript.

They undo only inflection. Words of one family, such as `reliable` and `reliability`, meet by their common start.
"""

SYNONYMS = tuple(
    group.split()
    for group in (
        "customer client buyer", "supplier vendor", "employee staff", "company organization organisation",
        "stock inventory", "revenue sales turnover", "product item sku", "store shop", "cost expense spend",
        "late delay overdue", "reply response", "dashboard report", "history change", "phone telephone",
        "postcode zip", "cancel churn", "amount amt", "quantity qty", "average avg mean", "count number",
        "percent percentage pct", "transaction txn tx", "account acct", "department dept", "year annual",
        "profit margin income earnings", "fx forex exchange", "csat satisfaction", "discount coupon voucher promotion",
        "shipping delivery freight", "tax vat", "day yesterday", "invoice bill", "salary wage payroll",
        # Forms of one word that no ending undoes.
        "sales sell sold", "pay paid unpaid payment", "buy bought purchase", "send sent", "spend spent", "win won",
        "lose lost loss", "person people",
    )
)  # fmt: skip
"""Words that stand for each other in most businesses. A synonym counts for less than the word that was typed."""

_ENDINGS = [(re.compile(pattern), replacement) for pattern, replacement in ENDINGS]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Gives the term under which a word and its other forms are indexed."""
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word
