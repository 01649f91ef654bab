"""The names and settings that `catalog publish` and the Lambda function share."""

from collections.abc import Mapping
from typing import NamedTuple

PUBLISH_RECORD = ".catalog-publish.json"
HASH_METADATA = "catalog-sha256"
"""Every object that a publish writes carries this."""
CALLBACK_PATH = "/_auth/callback"
SESSION_KEY = "session-key"
SECRET_OF = {"password": "password", "oidc": "client-secret"}
"""The SSM parameter that each kind of sign-in needs, beside the session key."""


class ServerConfig(NamedTuple):
    """Each field is an environment variable: `sign_in` is CATALOG_SIGN_IN."""

    bucket: str
    prefix: str
    sign_in: str
    """`oidc`, `password`, `iam` or `public`."""
    secrets_path: str = ""
    bucket_region: str = ""
    issuer: str = ""
    client_id: str = ""
    allow: str = ""
    """Domains and addresses in lower case, joined by commas."""
    origin: str = ""
    """Where readers reach the site, if not at the function's own URL."""
    trust_email: str = ""
    """Not empty if the provider's addresses count without `email_verified`."""

    def to_environment(self) -> dict[str, str]:
        return {f"CATALOG_{name.upper()}": value for name, value in self._asdict().items() if value}


def read_config(environment: Mapping[str, str]) -> ServerConfig:
    return ServerConfig(*(environment.get(f"CATALOG_{name.upper()}", "") for name in ServerConfig._fields))
