"""The base of all data that passes between stages."""

import msgspec
from msgspec.structs import replace

__all__ = ["Frozen", "replace"]


class Frozen(msgspec.Struct, frozen=True, gc=False):
    """The base of the model's types.

    Immutable, compact and quick to encode. It holds no cycles, so the garbage collector can skip it.
    """
