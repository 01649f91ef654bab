"""Judges from its name, its type and its table's name whether a column looks like personal data.

A name's last words say what a column holds: `billing_email` is an address, and `email_campaign` is not. Words that
are as often about things, such as `name` and `zip`, count only next to a word for a person or in a table of people.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from catalog.model.columns import Column
from catalog.model.nodes import Node

_PERSON = (
    "customer|client|user|contact|employee|person|people|member|patient|student|teacher|staff|applicant|candidate|"
    "subscriber|guest|passenger|driver|rider|buyer|shopper|recipient|sender|requester|submitter|assignee|owner|"
    "manager|author|lead|prospect|donor|borrower|card_?holder|addressee|visitor|attendee|worker|resident|rep"
)
_DELIVERY = "billing|shipping|mailing|delivery|home|residential|bill_to|ship_to"
_NUMBER = "(_?(number|num|no|nr))"
_RECIPIENTS = "(b?cc|to|recipient|contact|alt|other|additional|secondary)"
"""`cc_emails` lists addresses, but `bounced_emails` counts messages."""
_PHONE_PREFIX = "(tele|cell|mobile|home|work|alt|addr|other)"


class _Kind(NamedTuple):
    description: str
    anywhere: str
    """The endings of a column's name that look personal in any table."""
    of_people: str = ""
    """The endings that look personal only after a word for a person, or in a table of people."""
    places_have_one: bool = False
    """A shop or an office has one too, which is not personal."""


_KINDS = (
    _Kind(
        "an email address",
        f"(alt|user|work|contact|customer)?e_?mail(_?addr(ess)?)?|{_RECIPIENTS}_?e_?mails|e_?mail_?(addresses|ccs?)|courriel|correo",
        "mail",
    ),
    _Kind(
        "a phone number",
        f"{_PHONE_PREFIX}?phone({_NUMBER}s?)?|(mobile|cell|tel|fax){_NUMBER}|msisdn|telefon[oe]?",
        "mobile|tel|fax",
        places_have_one=True,
    ),
    _Kind(
        "a name",
        "(first|last|middle|given|maiden|sur|fore)_?name|user_?name|vorname|nachname|prenom|apellidos?",
        "(full|display|legal|nick|family|preferred|f|l)?_?name",
    ),
    _Kind(
        "a date of birth",
        "birth_?(date|day|year|dt)|(date|year)_?of_?birth|dob|born_(on|at)|geburtsdatum|nacimiento|naissance",
        "age",
    ),
    _Kind("an IP address", "ip(_?v)?(_?addr(ess)?)?|remote_addr"),
    _Kind(
        "a postal address",
        "street_?address|addr(ess)?_?(line|street|zip(_?code)?|post(al)?_?code)|house_?number|addressee",
        "addr(ess)?(_?text)?|street|zip(_?code)?|post(al)?_?code|lat(itude)?|lon(gitude)?|lng",
        places_have_one=True,
    ),
    _Kind(
        "an identity number",
        f"ssn|(social_?security|national_?(id|insurance)|passport|driv(er_?s?|ing)_?licen[cs]e){_NUMBER}?|cpf|aadhaar",
        f"tax_?(id|number)|licen[cs]e{_NUMBER}",
    ),
    _Kind("a card or bank number", f"iban|(card|cc|bank_?account){_NUMBER}|cvv|cvc|card_verification"),
    _Kind("a salary", "", "((base|annual|monthly|gross|net)_)?salary"),
    _Kind("a personal trait", "ethnicity|religion|marital_?status|sexual_orientation", "gender|sex|race|nationality"),
)
_PATTERNS = [
    (
        kind,
        re.compile(rf"(^|_)({kind.anywhere or '(?!)'})$"),
        re.compile(rf"(^|_)({_PERSON}|({_DELIVERY})(_address|(?!_?name)))_?({kind.of_people or '(?!)'})$"),
        re.compile(rf"(property_|primary_)?({kind.of_people or '(?!)'})"),
    )
    for kind in _KINDS
]
_ANY_ENDING = re.compile(f"({'|'.join(filter(None, (one for kind in _KINDS for one in kind[1:3])))})$")
"""One search rules out nearly every name."""
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_FORMAT_SUFFIX = re.compile(
    r"(_(c|raw|clean|cleaned|lower|normali[sz]ed|formatted|value|str|e|primary|secondary|work|home))+$"
)
_FLAG_OR_COUNT = re.compile(
    r"^(is|has|can|no|n|num|count|total|sum|avg|days|pct)_|(^|_)(accepts?|verified|valid|allows?|send|show|via|per|with|without)_"
)
_BOOLEAN = re.compile(r"bool|bit$", re.IGNORECASE)
_TIME = re.compile(r"date|time", re.IGNORECASE)
_NUMERIC = re.compile(r"u?(big|small|tiny|huge)?int|num|dec|float|double|real", re.IGNORECASE)
_MAY_BE_NUMERIC = ("a date of birth", "a salary", "an identity number", "a card or bank number")
_TABLE_SUFFIX = r"(_(data|tmp|base|raw|history|snapshot|profiles?|details?|info|address(es)?|dim|v))*$"
_OF_PEOPLE = re.compile(rf"(^|_)({_PERSON})s?{_TABLE_SUFFIX}")
_OF_ADDRESSES = re.compile(r"(^|_)address(es)?(_data)?$")
_OF_PLACES = re.compile(r"(^|_)(store|shop|location|warehouse|branch|office|subsidiar(y|ie)|compan(y|ie))e?s?(_|$)")
_PLACE = re.compile(r"(^|_)(store|shop|location|warehouse|branch|office|company|support)_")
_IS_PERSON = re.compile(rf"(^|_)({_PERSON})$")
_HAS_PERSON = re.compile(rf"(^|_)({_PERSON})_")


def looks_personal(node: Node, column: Column) -> str:
    """Says what personal data the column seems to hold, such as `an email address`. Empty for none.

    It goes by names and types alone. `Personal` in query/ also heeds marks, and follows renamed copies.
    """
    kind = _kind_of(column.name, _subject_of(node.name))
    if not kind or _BOOLEAN.match(column.data_type):
        return ""
    if _TIME.match(column.data_type) and kind.description != "a date of birth":
        return ""
    # A loader gives an empty column a number's type, but a number that a query makes is a count or a key.
    is_figure = node.is_derived and _NUMERIC.match(column.data_type) and kind.description not in _MAY_BE_NUMERIC
    return "" if is_figure else kind.description


def may_be_about_a_person(name: str) -> bool:
    """Tells whether a column's name would look personal in a table of people, or is a word for a person."""
    return bool(_kind_of(name, "people") or _IS_PERSON.search(_words(name)))


@lru_cache(maxsize=4096)
def _subject_of(table: str) -> str:
    words = _words(table)
    if _OF_PEOPLE.search(words):
        return "people"
    return "places" if _OF_PLACES.search(words) else "addresses" if _OF_ADDRESSES.search(words) else ""


@lru_cache(maxsize=16384)
def _kind_of(name: str, subject: str) -> _Kind | None:
    words = _FORMAT_SUFFIX.sub("", _words(name))
    for kind, anywhere, beside_person, alone in _PATTERNS if _ANY_ENDING.search(words) else ():
        has_people = subject == "people" or (subject == "addresses" and kind.places_have_one)
        if anywhere.search(words) or beside_person.search(words) or (has_people and alone.fullmatch(words)):
            is_of_place = (subject == "places" or _PLACE.search(words)) and not _HAS_PERSON.search(words)
            return None if _FLAG_OR_COUNT.search(words) or (is_of_place and kind.places_have_one) else kind
    return None


def _words(name: str) -> str:
    """`first_name` for `FirstName`, `"First name"` and `FIRST_NAME_2`."""
    plain = unicodedata.normalize("NFKD", name[-200:]).encode("ascii", "ignore").decode()
    return "_".join(_WORD.findall(plain)).lower()
