"""The one way to mask text that is not a field of the catalog, such as a hand-written page or what a collector read."""

from collections.abc import Callable
from typing import Literal

from catalog.audience.redact.credentials import mask_credentials
from catalog.audience.selection.hidden_names import HiddenNames
from catalog.audience.selection.scripts import ScriptMasker
from catalog.support.secrets import Secrets

TextKind = Literal["prose", "asset", "script", "markup", "secrets only"]
"""What a text is, which decides how it is masked. Every kind loses the environment's secrets.

- `prose` also loses what looks like a credential, and hidden names.
- `asset`, such as a drawing or a file's address, loses hidden names. A guess at a credential could break it.
- `script` (JavaScript or CSS) and `markup` (HTML or SVG) are assets in whose code a hidden name becomes an identifier.
- `secrets only` is for messages, for a site's title and address, and for pages of a site that is not ours.
"""
_NO_SECRETS = Secrets({})


class TextMasker:
    """Masks the environment's secrets, then credentials, then hidden names.

    A secret must be found whole, and either later step could change a part of it.
    """

    def __init__(self, secrets: Secrets | None = None, hidden: HiddenNames | None = None) -> None:
        self.secrets = secrets or _NO_SECRETS
        self._hidden = hidden
        self._scripts = ScriptMasker(hidden) if hidden else None

    def mask(self, text: str, kind: TextKind = "prose", on_credential: Callable[[], None] | None = None) -> str:
        """Masks a text. `on_credential` is called if it holds what looks like a credential, to warn its author."""
        text = self.secrets.mask(text)
        if kind == "prose" and (masked := mask_credentials(text)) != text:
            text = masked
            if on_credential:
                on_credential()
        if kind == "secrets only" or self._hidden is None or self._scripts is None:
            return text
        if kind == "script":
            return self._scripts.masked(text)
        return self._scripts.masked_markup(text) if kind == "markup" else self._hidden.masked(text)
