"""Finding literal credentials in text. Every pattern is bounded or possessive, so the time is linear."""

import re
from collections.abc import Iterator
from functools import lru_cache

from catalog.support.secrets import MASK

# Most names and descriptions are this plain. Each pattern below needs a digit, a quote, a sign or an inner capital.
_PLAIN_WORDS = re.compile(r"(?:\b[A-Z]|[a-z .,;?_()[\]*`\n]++)*+")

# Whatever is assigned to one of these is a credential. A name counts by its end, as in `db_password`.
_SURE = (
    r"pass(?:word|wd|phrase)|pwd|secret|credentials?|identified by|authorization"
    r"|(?:api|access|secret|private|symmetric|master|encryption|signing)[_ -]?key(?:[_-]?id)?|aws_key_id|accountkey"
    r"|(?:access|api|auth|bearer|bot|refresh|sas|security|session)[_-]?token"
)
# These are ordinary column names too, so the value decides.
_DOUBTFUL = r"token|salt|signature|account_key|(?<![a-z])pass|(?<=[?&])(?:sig|key|auth)"
_NAME = rf"(?:(?P<sure>{_SURE})|{_DOUBTFUL})"
_NAME_HINTS = ("pass", "pwd", "secret", "credential", "identified", "auth", "token", "salt", "sig", "key")
_ENDS_IN_NAME = re.compile(rf"{_NAME}s?$", re.IGNORECASE)
_FLAG = re.compile(r"(?:is|has|contains|requires)[_ -]", re.IGNORECASE)
_NAMED = re.compile(rf"{_NAME}\b", re.IGNORECASE)

_LITERAL = r"""(?P<quote>''(?=\w)|\\['"]|\$\$|['"])(?P<value>(?:(?!(?P=quote))(?:\\.|.)|''(?=\w)){1,4096}+)(?P=quote)"""
_ASSIGNED = re.compile(
    rf"""(?:['"`\]]{{0,2}}\s{{0,80}}(?:=>|:=|=|:)\s{{0,80}}|\s{{1,80}}(?:as\s)?(?=')){_LITERAL}""", re.DOTALL
)
_DEFAULT = re.compile(rf"""['"]\s{{0,80}},\s{{0,80}}(?:default\s?=\s?)?{_LITERAL}""", re.DOTALL)
_BARE = re.compile(
    r"""(?P<sign>=|\*{0,2}:\*{0,2} {1,4}| = | is )`?(?!\$\{)(?P<value>[^\s'"`&;<>(){}\[\],\\]{1,4096}+)(?!\()"""
)
_IN_VAR_CALL = re.compile(r"""var\(\s*['"][\w.-]*\Z""")
_DIGIT_OR_SIGN = re.compile(r"[\d!@#$%^+]")
_IN_SET = re.compile(r"\bset\s+\w*\Z")
_IN_PARAMETERS = re.compile(r"(?:[?&;]|\b(?:host|user|dbname|port|server|uid)=\S+ |--)[\w-]*\Z", re.IGNORECASE)
_NO_SECRET = re.compile(
    r"[\s|,)~+]|\$\{|%[s(]|<[\w -]+>\Z|[*x.]+\Z|(?:true|false|yes|no|none|null|n/a)\Z", re.IGNORECASE
)
_ORDINARY = re.compile(
    r"0x|(?:sha|md|aes|base|utf|varchar|u?int)-?\d+\W?\Z|[a-z]+(?:[_.][a-z]*\d{0,2})+\Z|[\d.:TZ-]+\Z"
    r"|\d{1,3}-(?:character|digit|bit|byte|hour|day)s?\W?\Z",
    re.IGNORECASE,
)

# Each has the text that must be there for it to be tried, and masks its group.
_BY_FORM: tuple[tuple[tuple[str, ...], re.Pattern[str]], ...] = (
    (
        ("://",),
        re.compile(
            r"""://[^\s:/'"{}]{0,128}:(?!\d{1,5}[/?])([^\s'"{}@]{1,256}(?:@[^\s'"{}@,;)]{1,64}){0,4})@(?=[\w\[{])"""
        ),
    ),
    (("' as ",), re.compile(rf"""'((?=[^'\s]{{0,64}}\d)[^'\s{{]{{8,512}}+)' (?i:as \w{{0,40}}(?:{_SURE})\b)""")),
    (("://",), re.compile(r"https?://([\w-]{20,256})@")),
    (("hooks.slack.com",), re.compile(r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{12,256})")),
    (("/webhook",), re.compile(r"(?:office\.com/webhookb2|discord(?:app)?\.com/api/webhooks)/([\w@/-]{20,512})")),
    (("private key",), re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[\w+/=\s\\:,]|-(?!-)){16,}+)")),
    (("bearer ", "basic "), re.compile(r"\b(?:[Bb]earer|Basic) ((?=[\w.~+/-]{0,64}[\d=])[\w.~+/=-]{12,4096})")),
    (
        ("akia", "asia"),
        re.compile(r"(?s)\b(?:AKIA|ASIA)[A-Z0-9]{16}\b.{1,80}?(?<![\w/+])([A-Za-z0-9/+]{40})(?![\w/+])"),
    ),
    (("akia", "asia"), re.compile(r"(?<![A-Za-z0-9])((?:AKIA|ASIA)[A-Z0-9]{16})(?![A-Za-z0-9])")),
    (("eyj",), re.compile(r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)")),
    (
        (
            "ghp_",
            "gho_",
            "ghs_",
            "ghu_",
            "github_pat_",
            "glpat-",
            "xox",
            "k_live_",
            "sk-",
            "aiza",
            "dapi",
            "dbtc_",
            "dbtu_",
        ),
        re.compile(
            r"(?<![\w-])((?:gh[posu]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|sk-|AIza|dbt[cu]_)"
            r"(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}+|dapi[0-9a-f]{32})"
        ),
    ),
)
_HINTS = tuple({*_NAME_HINTS, *(hint for hints, _ in _BY_FORM for hint in hints)})


def mask_credentials(text: str) -> str:
    if _PLAIN_WORDS.fullmatch(text):
        return text
    lowered = text.lower()
    present = {hint for hint in _HINTS if hint in lowered}
    if not present:
        return text
    for hints, pattern in _BY_FORM:
        if not present.isdisjoint(hints):
            text = pattern.sub(_without_group, text)
    return text if present.isdisjoint(_NAME_HINTS) else _mask_named(text)


def is_credential(name: str, value: str) -> bool:
    """Whether a value in a mapping is one, going by its key."""
    match = _name_ending(name[-40:])
    if match is None or _FLAG.match(name) or not _may_be_secret(value):
        return False
    if match[0].lower() == "authorization":
        # In `meta` this is more often who may read the table than a header.
        return _DIGIT_OR_SIGN.search(value) is not None or value.startswith(("Bearer ", "Basic ", "Token "))
    return bool(match["sure"]) or (len(value) >= 8 and " " not in value and not value.startswith("0x"))


@lru_cache(maxsize=1024)
def _name_ending(key: str) -> re.Match[str] | None:
    return _ENDS_IN_NAME.search(key)


HOLDS_A_CREDENTIAL = (
    " holds what looks like a credential, which is masked in the catalog. "
    "If it is one, change it, and have dbt read it with env_var()."
)


def _without_group(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]


@lru_cache(maxsize=32768)
def _mask_named(text: str) -> str:
    """It is slow on long SQL, which a preview masks again after every edit."""
    parts, done = [], 0
    for name in _names_in(text):
        if name.start() >= done and (found := _value_of(name, text)):
            parts += [text[done : found.start("value")], MASK]
            done = found.end("value")
    return "".join([*parts, text[done:]])


def _names_in(text: str) -> Iterator[re.Match[str]]:
    """Finds the names of credentials. The pattern is slow, so it is tried only on the lines that have a hint."""
    lowered = text.lower()
    hints, start = [hint for hint in _NAME_HINTS if hint in lowered], 0
    for line in text.split("\n"):
        if any(map(line.lower().__contains__, hints)):
            yield from _NAMED.finditer(text, start, start + len(line))
        start += len(line) + 1


def _value_of(name: re.Match[str], text: str) -> re.Match[str] | None:
    """The literal that follows a credential's name, if it is one."""
    before = text[max(0, name.start() - 80) : name.start()]
    if (found := _DEFAULT.match(text, name.end())) and _IN_VAR_CALL.search(before):
        is_secret = True
    elif found := _ASSIGNED.match(text, name.end()):
        is_secret = bool(name["sure"] or _IN_SET.search(before)) or _looks_generated(found["value"], 12)
    elif found := _BARE.match(text, name.end()):
        is_parameter = found["sign"] == "=" and _IN_PARAMETERS.search(before) and name[0].lower() != "key"
        is_secret = bool(is_parameter) or _looks_generated(found["value"], 6 if name["sure"] else 16)
    else:
        return None
    return found if is_secret and _may_be_secret(found["value"]) else None


def _may_be_secret(value: str) -> bool:
    """Tells whether a value could be a secret, unlike a placeholder, a template or the code between two strings."""
    return bool(value) and "{{" not in value and "{%" not in value and not _NO_SECRET.match(value)


def _looks_generated(value: str, shortest: int) -> bool:
    """Tells a generated secret from a word, a column's name, a date or a blockchain address."""
    if len(value) < shortest or " " in value or "://" in value or _ORDINARY.match(value):
        return False
    return value.lower() != value.upper() and _DIGIT_OR_SIGN.search(value, 0, 64) is not None
