"""The function's secrets. They go from the environment to SSM, and never through the template."""

import os
import secrets

from catalog.commands.publish.function.config import SECRET_OF, SESSION_KEY, ServerConfig
from catalog.support.aws import AwsError, aws_errors, client
from catalog.support.errors import CatalogError

_VARIABLE_OF = {"password": "CATALOG_PASSWORD", "oidc": "CATALOG_OIDC_CLIENT_SECRET"}
_SHORTEST_PASSWORD = 12
"""The function can only slow guessing down."""


def secrets_to_store(config: ServerConfig) -> dict[str, str]:
    """The parameters that are missing or out of date, by name. Only reads."""
    if config.sign_in not in SECRET_OF:
        return {}
    variable = _VARIABLE_OF[config.sign_in]
    given = os.environ.get(variable, "").strip()
    if config.sign_in == "password" and 0 < len(given) < _SHORTEST_PASSWORD:
        raise CatalogError(f"{variable} is too easy to guess. Use at least {_SHORTEST_PASSWORD} characters.")
    secret_name, key_name = (f"{config.secrets_path}/{name}" for name in (SECRET_OF[config.sign_in], SESSION_KEY))
    stored = _read(secret_name)
    if not given and not stored:
        raise CatalogError(f"Set {variable} for the first deployment. It will be kept in SSM as {secret_name}.")
    changes = {secret_name: given} if given and given != stored else {}
    if not _read(key_name):
        changes[key_name] = secrets.token_urlsafe(32)
    return changes


def store_secrets(values: dict[str, str]) -> None:
    for name, value in values.items():
        with aws_errors(f"store the parameter {name}"):
            client("ssm").put_parameter(Name=name, Value=value, Type="SecureString", Overwrite=True)


def delete_secrets(path: str) -> None:
    with aws_errors(f"delete the parameters under {path}"):
        client("ssm").delete_parameters(Names=[f"{path}/{name}" for name in (SESSION_KEY, *SECRET_OF.values())])


def _read(name: str) -> str:
    try:
        with aws_errors(f"read the parameter {name}"):
            return str(client("ssm").get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"])
    except AwsError as error:
        if error.code == "ParameterNotFound":
            return ""
        raise
