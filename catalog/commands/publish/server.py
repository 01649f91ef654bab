"""What the user asked of the Lambda function, checked before anything is uploaded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from catalog.commands.publish.function.config import ServerConfig
from catalog.commands.publish.function.identity import GOOGLE_ISSUER, TRUST_FLAG, entra_tenant
from catalog.commands.publish.function.provider import is_secure_url
from catalog.support.aws import S3Address
from catalog.support.errors import CatalogError

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,63}")
_ALLOWED = re.compile(r"([a-z0-9._%+'=&-]+@)?[a-z0-9-]+(\.[a-z0-9-]+)+")
_TENANT = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_KMS_KEY = re.compile(r"arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key/[\w-]+")
_URL = re.compile(r"https?://[\w.:-]+(/[\w./~%-]*)?", re.ASCII)
# IAM reads these signs, CloudFormation turns other alphabets into the wildcard ?, and browsers resolve dots in a link.
_UNSERVABLE = re.compile(r"[*?${}]|[^ -~]|(^|/)\.\.?(/|$)")
_MOST_ALLOWED_CHARACTERS = 3000
"""Lambda gives all environment variables 4 KB."""
_HOW_TO_CHOOSE = """--lambda needs exactly one way for readers to sign in:
  --oidc-issuer URL --oidc-client-id ID --allow DOMAIN   your company's provider (secret in CATALOG_OIDC_CLIENT_SECRET)
  --password                                             one shared password (in CATALOG_PASSWORD)
  --iam                                                  requests signed with AWS credentials
  --public                                               anyone on the internet may read the catalog"""


@dataclass(frozen=True)
class Server:
    name: str
    """Of both the stack and the function."""
    address: S3Address
    config: ServerConfig
    kms_key: str = ""

    @property
    def auth_type(self) -> str:
        return "AWS_IAM" if self.config.sign_in == "iam" else "NONE"


@dataclass(frozen=True)
class ServerOptions:
    password: bool = False
    iam: bool = False
    public: bool = False
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    allow: Sequence[str] = ()
    trust_unverified_email: bool = False
    served_at: str = ""
    kms_key: str = ""


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise CatalogError(f"--lambda {name!r} cannot name a stack. Use a letter, then up to 63 letters, digits or -.")
    return name


def secrets_path(name: str) -> str:
    return f"/catalog/{name}"


def define_server(name: str, address: S3Address, options: ServerOptions) -> Server:
    check_name(name)
    if _UNSERVABLE.search(address.key):
        raise CatalogError(
            f"{address} cannot be served. Use a prefix in ASCII, with none of * ? $ {{ }} and no folder named . or .."
        )
    if options.kms_key and not _KMS_KEY.fullmatch(options.kms_key):
        raise CatalogError("--kms-key must be a key's ARN, such as arn:aws:kms:REGION:ACCOUNT:key/ID.")
    kinds = {
        "oidc": bool(options.oidc_issuer or options.oidc_client_id or options.allow),
        "password": options.password,
        "iam": options.iam,
        "public": options.public,
    }
    chosen = [kind for kind, is_chosen in kinds.items() if is_chosen]
    if len(chosen) != 1:
        raise CatalogError(_HOW_TO_CHOOSE)
    config = ServerConfig(
        address.bucket, address.prefix, chosen[0], secrets_path(name), origin=_origin(options.served_at)
    )
    if config.sign_in == "oidc":
        client_id = options.oidc_client_id.strip()
        if not re.fullmatch(r"[^\s{}]+", client_id):
            raise CatalogError("Give --oidc-client-id: the id that your provider gave the catalog's application.")
        config = config._replace(issuer=_issuer(options.oidc_issuer), client_id=client_id, allow=_allow(options.allow))
    if options.trust_unverified_email:
        if config.sign_in != "oidc" or config.issuer == GOOGLE_ISSUER or entra_tenant(config.issuer) is not None:
            raise CatalogError(
                f"{TRUST_FLAG} is for an --oidc-issuer that your company runs, such as Keycloak or Authentik. "
                "Google and Entra prove addresses in their own ways. Leave it out."
            )
        config = config._replace(trust_email="true")
    return Server(name, address, config, options.kms_key)


def _origin(text: str) -> str:
    origin = text.strip().rstrip("/")
    if origin and not re.fullmatch(r"https://[a-z0-9.:-]+", origin.lower()):
        raise CatalogError(f"--served-at {text} must be https:// and a host name, with no path.")
    return origin.lower()


def _issuer(text: str) -> str:
    issuer = text.strip().removesuffix("/.well-known/openid-configuration").rstrip("/")
    if not _URL.fullmatch(issuer) or not is_secure_url(issuer):
        raise CatalogError(
            "--oidc-issuer must be the provider's https:// address, such as https://accounts.google.com."
        )
    tenant = entra_tenant(issuer)
    if tenant is None:
        return issuer
    if not _TENANT.fullmatch(tenant) or not issuer.endswith("/v2.0"):
        raise CatalogError(
            f"--oidc-issuer {issuer} must name one tenant by its id: https://login.microsoftonline.com/TENANT_ID/v2.0."
        )
    return issuer.lower()


def _allow(given: Sequence[str]) -> str:
    words = re.split(r"[\s,;]+", " ".join(given).lower())
    entries = sorted({word.removeprefix("*@").removeprefix("@") for word in words if word})
    if not entries:
        raise CatalogError("Say who may sign in with --allow example.com or --allow name@example.com.")
    for entry in entries:
        if not _ALLOWED.fullmatch(entry):
            raise CatalogError(f"--allow {entry} is neither a domain nor an address. List each subdomain by name.")
    allow = ",".join(entries)
    if len(allow) > _MOST_ALLOWED_CHARACTERS:
        raise CatalogError(
            f"--allow is longer than the {_MOST_ALLOWED_CHARACTERS:,} characters that fit in a function's settings. "
            "Allow the domain, and assign people to the application at your provider."
        )
    return allow
