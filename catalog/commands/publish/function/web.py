"""Requests and responses, in the function URL's payload format 2.0."""

import base64
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote

SECURITY_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "strict-transport-security": "max-age=31536000",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


@dataclass(frozen=True)
class Request:
    method: str
    host: str
    source_ip: str
    raw_path: str
    raw_query: str
    headers: dict[str, str]
    cookies: dict[str, str]
    body: bytes
    is_iam_signed: bool

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.raw_query))

    @property
    def query_suffix(self) -> str:
        return f"?{self.raw_query}" if self.raw_query else ""


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    cookies: tuple[str, ...] = ()


class UnavailableError(Exception):
    """The function cannot do its work. The message goes to the log, so it must hold no secret."""


def read_event(event: dict[str, Any]) -> Request:
    context = event["requestContext"]
    body = event.get("body") or ""
    cookies = (cookie.strip().partition("=") for cookie in event.get("cookies") or [])
    return Request(
        method=context["http"]["method"],
        host=context["domainName"],
        source_ip=context["http"].get("sourceIp", ""),
        raw_path=event["rawPath"],
        raw_query=event.get("rawQueryString") or "",
        headers=event.get("headers") or {},
        cookies={name: value for name, _, value in cookies},
        body=base64.b64decode(body) if event.get("isBase64Encoded") else body.encode(),
        is_iam_signed=bool((context.get("authorizer") or {}).get("iam")),
    )


def write_result(request: Request, response: Response) -> dict[str, Any]:
    return {
        "statusCode": response.status,
        "headers": SECURITY_HEADERS | response.headers,
        "cookies": list(response.cookies),
        "body": "" if request.method == "HEAD" else base64.b64encode(response.body).decode(),
        "isBase64Encoded": True,
    }


def redirect(location: str, *cookies: str) -> Response:
    return Response(303, {"location": location}, cookies=cookies)


def local_address(target: str) -> str:
    """`target` if it is a path on this site, else the home page. Browsers read a backslash as a slash."""
    address = quote(target, safe="/?#%&=+:,;@!$'()*")
    return address if address.startswith("/") and not address.startswith("//") and len(address) < 2000 else "/"
