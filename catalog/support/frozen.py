"""The base of all data that passes between stages."""

import msgspec
from msgspec.structs import replace

__all__ = ["Frozen", "replace"]


class Frozen(msgspec.Struct, frozen=True, gc=False):
    """The immutable base of the model's types. It holds no cycles, so the garbage collector can skip it."""
