"""A client for the few calls that we make to dbt Cloud's Administrative API v2."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests

from catalog.read.inputs.save import CHUNK_BYTES, save
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

SUCCESS, ERROR = 10, 20
PAGE_SIZE = 100
TIMEOUT_SECONDS = (10.0, 60.0)
"""To connect, and between two pieces of an answer."""
PAUSES_SECONDS = (1.0, 4.0, 15.0)
"""Before each new attempt, where the server names no pause."""
COOLDOWN_SECONDS = 300
"""How long dbt Cloud blocks an account that passed its rate limit."""

# A host and its token are taken as a pair, so that neither is ever sent with another service's.
_VARIABLES = (("DBT_CLOUD_HOST", "DBT_CLOUD_API_TOKEN"), ("DBT_HOST", "DBT_TOKEN"))
# dbt's MCP server lets DBT_HOST be the cell alone, such as us1.dbt.com, with the account's prefix in one of these.
_PREFIX_VARIABLES = ("DBT_HOST_PREFIX", "MULTICELL_ACCOUNT_PREFIX")
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_TEMPORARY_ERRORS = (429, 500, 502, 503, 504)
_BROKEN_CONNECTION = (requests.Timeout, requests.ConnectionError, requests.exceptions.ChunkedEncodingError)
_T = TypeVar("_T")


class Step(msgspec.Struct, frozen=True):
    index: int
    name: str | None = None
    status: int | None = None


class JobRun(msgspec.Struct, frozen=True):
    id: int
    status: int
    has_docs_generated: bool | None = None
    run_steps: list[Step] | None = None


class _Answer(msgspec.Struct, Generic[_T]):
    data: _T


class _Pagination(msgspec.Struct, frozen=True):
    total_count: int | None = None


class _Extra(msgspec.Struct, frozen=True):
    pagination: _Pagination = _Pagination()


class _Page(msgspec.Struct):
    data: list[JobRun]
    extra: _Extra = _Extra()


class Api:
    def __init__(self, account: str, reporter: Reporter) -> None:
        self._host_variable, self._token_variable = next(
            (pair for pair in _VARIABLES if any(os.environ.get(name, "").strip() for name in pair)), _VARIABLES[0]
        )
        self._origin = _origin(self._host_variable)
        self._token = _token(self._token_variable)
        self._account = account
        self._reporter = reporter

    def runs(self, job: str, **filters: str) -> Iterator[JobRun]:
        """Lists a job's runs, newest first, a page at a time."""
        offset = 0
        while True:
            query = {"job_definition_id": job, "order_by": "-id", "limit": str(PAGE_SIZE), "offset": str(offset)}
            page = self._read("runs/", query | filters, _Page)
            yield from page.data
            offset += len(page.data)
            total = page.extra.pagination.total_count
            if not page.data or (len(page.data) < PAGE_SIZE if total is None else offset >= total):
                return

    def steps(self, run: JobRun) -> list[Step]:
        answer = self._read(f"runs/{run.id}/", {"include_related": "['run_steps']"}, _Answer[JobRun])
        return sorted(answer.data.run_steps or [], key=lambda step: step.index)

    def fetch(self, run: JobRun, step: Step, name: str, path: Path) -> bool:
        """Downloads one artifact. False if that step left no such file."""

        def download(response: requests.Response) -> bool:
            if response.status_code == requests.codes.not_found:
                return False
            self._check(response)
            self._reporter.progress(f"Downloading {name} of dbt Cloud run {run.id}")
            save(response.iter_content(CHUNK_BYTES), path, f"{name} of dbt Cloud run {run.id}")
            return True

        return self._get(f"runs/{run.id}/artifacts/{name}", {"step": str(step.index)}, "*/*", download)

    def _read(self, path: str, query: Mapping[str, str], shape: type[_T]) -> _T:
        def decode(response: requests.Response) -> _T:
            self._check(response)
            try:
                return msgspec.json.decode(response.content, type=shape, strict=False)
            except msgspec.DecodeError:
                raise CatalogError(
                    f"{self._origin} did not answer as dbt Cloud's API does. Check {self._host_variable}."
                ) from None

        return self._get(path, query, "application/json", decode)

    def _get(self, path: str, query: Mapping[str, str], accept: str, take: Callable[[requests.Response], _T]) -> _T:
        """Gives what `take` makes of the answer. A temporary error, even in the middle of the body, is retried."""
        url = f"{self._origin}/api/v2/accounts/{self._account}/{path}"
        pauses = iter(PAUSES_SECONDS)
        while True:
            pause = next(pauses, None)
            try:
                # requests drops the Authorization header from a redirect to another host, port or scheme.
                with requests.get(
                    url, query, headers={"Accept": accept}, auth=self._sign, timeout=TIMEOUT_SECONDS, stream=True
                ) as response:
                    if pause is None or response.status_code not in _TEMPORARY_ERRORS:
                        return take(response)
                    pause, fault = _pause_after(response, pause), f"it answered HTTP {response.status_code}"
            except requests.RequestException as error:
                # The library's own message may quote a redirect's signed address.
                fault = _cause(error)
                if pause is None or not isinstance(error, _BROKEN_CONNECTION) or _is_untrusted(error):
                    raise CatalogError(
                        f"Could not read from dbt Cloud at {self._origin}: {fault}. "
                        f"Check {self._host_variable} and the network, then try again."
                    ) from None
            self._reporter.note(f"Could not read from dbt Cloud: {fault}. Trying again in {pause:g} s.")
            time.sleep(pause)

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Token {self._token}"
        return request

    def _check(self, response: requests.Response) -> None:
        if response.ok:
            return
        account, token = self._account, self._token_variable
        advice = {
            401: f"The token was refused. Check {token}, and that {self._host_variable} is its account's host.",
            403: f"The token in {token} may not read this job. Give it read access to the job's project.",
            404: f"Account {account} or its job was not found, or the token in {token} may not read it. Check each.",
            429: "The account is over its rate limit, which blocks it for five minutes. Try again after that.",
        }.get(response.status_code, "Try again later.")
        raise CatalogError(f"dbt Cloud at {self._origin} answered HTTP {response.status_code}. {advice}")


def _pause_after(response: requests.Response, usual: float) -> float:
    asked = response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return min(int(asked), COOLDOWN_SECONDS)
    return COOLDOWN_SECONDS if response.status_code == requests.codes.too_many_requests else usual


def _is_untrusted(error: requests.RequestException) -> bool:
    """Tells a refused certificate from a TLS connection that broke, for which requests raises the same class."""
    return isinstance(error, requests.exceptions.SSLError) and "certificate" in str(error).lower()


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.Timeout):
        return "it timed out"
    if _is_untrusted(error):
        return "its TLS certificate was not accepted (set REQUESTS_CA_BUNDLE to trust your own certificate authority)"
    return "the connection failed or broke off"


def _origin(variable: str) -> str:
    host = os.environ.get(variable, "").strip()
    advice = f"Set {variable} to the host in your browser's address bar, such as ab123.us1.dbt.com."
    if not host:
        raise CatalogError(f"dbt Cloud's host differs by account, and none is set. {advice}")
    try:
        url = urlsplit(host if "://" in host else f"https://{host}")
        is_valid = bool(url.hostname) and url.port != 0 and "@" not in url.netloc
    except ValueError:
        is_valid = False
    if not is_valid:
        raise CatalogError(f"{variable} is not a host. {advice}")
    if url.scheme != "https" and not (url.scheme == "http" and url.hostname in _LOOPBACK):
        raise CatalogError(f"{variable} must use https, or the token would travel unencrypted. {advice}")
    return f"{url.scheme}://{_with_prefix(url.netloc) if variable == 'DBT_HOST' else url.netloc}"


def _with_prefix(host: str) -> str:
    for variable in _PREFIX_VARIABLES:
        if prefix := os.environ.get(variable, "").strip().lower():
            if not re.fullmatch(r"[a-z0-9-]+", prefix):
                raise CatalogError(f"{variable} must be the first part of your account's host alone, such as ab123.")
            return f"{prefix}.{host.lower().removeprefix(f'{prefix}.')}"
    return host


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token:
        raise CatalogError(f"dbt Cloud needs a token. Set {variable} to a service token that may read the job.")
    if not re.fullmatch(r"[!-~]+", token):
        raise CatalogError(f"{variable} holds a space or a character that no token has. Set it to the token alone.")
    return token
