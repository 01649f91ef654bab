"""The base of every group of options."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A group of options. A mistyped option is an error, not a silent default."""
