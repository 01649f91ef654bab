"""A command's answer as JSON."""

import msgspec


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode()
