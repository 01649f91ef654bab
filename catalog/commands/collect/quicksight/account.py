"""One account's QuickSight in one region. These are all the calls that are made, and each only reads."""

import re
from collections import Counter
from importlib.metadata import version
from typing import Any, NamedTuple

from catalog.support import aws
from catalog.support.errors import CatalogError

Json = dict[str, Any]
SYSTEM = "QuickSight"

OLDEST_BOTOCORE = (1, 45)
"""The first to know every field that is read. One that does not know a field drops it without a word."""
_ATTEMPTS = 8
"""QuickSight allows few calls a second. botocore waits longer after each refusal, about a minute in all."""
_DENIED = "AccessDeniedException"
_GONE = "ResourceNotFoundException"
_FAILED = "failed"
_MOST_FAILURES_IN_A_ROW = 10
"""More than this is an outage, and waiting out the retries of every call would take hours."""
_REFUSALS = {
    _FAILED: "it failed each time that it was asked",
    _DENIED: "these credentials may not read it",
    _GONE: "it no longer exists",
    "InvalidParameterValueException": "its API does not support this kind",
    "UnsupportedUserEditionException": "this needs its Enterprise edition",
    "ConflictException": "it is being changed",
    "ResourceExistsException": "it is being changed",
}
_SAYS_UPLOAD = re.compile(r"data ?set type is not supported|type flatFile", re.IGNORECASE)
"""Only the message tells an upload from a dataset in the new preparation, which can be refused with the same code."""
_POLICY = "Check that these credentials have the policy in docs/reference/quicksight.md."


class Refusal(NamedTuple):
    """QuickSight's answer about one thing. AWS's own message is not kept, as it names the caller."""

    code: str
    says_upload: bool = False

    @property
    def is_gone(self) -> bool:
        return self.code == _GONE

    @property
    def cause(self) -> str:
        return _REFUSALS[self.code]


def open_account(account_id: str) -> "Account":
    """Opens the account with this id, or else that of the credentials."""
    account_id = account_id.strip().replace("-", "")
    if account_id and not re.fullmatch(r"[0-9]{12}", account_id):
        raise CatalogError("--account must be the 12 digits of an AWS account.")
    client = aws.client("quicksight", attempts=_ATTEMPTS)
    if not has_recent_botocore():
        raise CatalogError(
            f"botocore {version('botocore')} leaves out parts of QuickSight's answers, such as which datasets hold "
            f"row-level rules. Upgrade it: pip install 'boto3>={'.'.join(map(str, OLDEST_BOTOCORE))}'"
        )
    if not account_id:
        with aws.aws_errors("find the AWS account, which --account can name"):
            account_id = aws.client("sts").get_caller_identity()["Account"]
    return Account(client, account_id)


def has_recent_botocore() -> bool:
    return tuple(map(int, version("botocore").split(".")[:2])) >= OLDEST_BOTOCORE


def id_in(arn: str) -> str:
    return arn.rpartition("/")[2]


def one_of(union: Json) -> tuple[str, Json]:
    """Gives the one kind that an entry holds, with its content. It holds none if the kind is newer than botocore."""
    return next(iter(union.items()), ("", {}))


class Account:
    def __init__(self, client: aws.Client, account_id: str) -> None:
        self._client, self._id = client, account_id
        self._asked: Counter[str] = Counter()
        self._denied: Counter[str] = Counter()
        self._failures_in_a_row: Counter[str] = Counter()
        self._answered: set[str] = set()

    @property
    def place(self) -> str:
        return f"the account {self._id} in {self._client.meta.region_name}"

    def link(self, path: str) -> str:
        return f"https://{self._client.meta.region_name}.quicksight.aws.amazon.com/sn/{path}"

    def dashboards(self) -> list[Json]:
        return self._list("list_dashboards", "DashboardSummaryList", "dashboards")

    def datasets(self) -> list[Json]:
        return self._list("list_data_sets", "DataSetSummaries", "datasets")

    def definition(self, id_: str) -> Json | Refusal:
        return self._describe("dashboard", "describe_dashboard_definition", "Definition", DashboardId=id_)

    def dashboard(self, id_: str) -> Json | Refusal:
        return self._describe("dashboard", "describe_dashboard", "Dashboard", DashboardId=id_)

    def dataset(self, id_: str) -> Json | Refusal:
        return self._describe("dataset", "describe_data_set", "DataSet", DataSetId=id_)

    def data_source(self, id_: str) -> Json | Refusal:
        return self._describe("data source", "describe_data_source", "DataSource", DataSourceId=id_)

    def check_answers(self) -> None:
        """Stops a collection that could read no dashboard or no dataset from replacing one that could."""
        for noun in ("dashboard", "dataset"):
            if self._denied[noun] == self._asked[noun] > 1:
                raise CatalogError(f"QuickSight denied access to every {noun}, so nothing was written. {_POLICY}")
        for operation in ("describe_dashboard_definition", "describe_data_set"):
            if (count := self._failures_in_a_row[operation]) > 1 and operation not in self._answered:
                raise _outage(count)

    def _list(self, operation: str, key: str, noun: str) -> list[Json]:
        action = f"list QuickSight's {noun} in {self._client.meta.region_name}"
        try:
            with aws.aws_errors(action):
                pages = self._client.get_paginator(operation).paginate(AwsAccountId=self._id)
                return [item for page in pages for item in page.get(key, ())]
        except aws.AwsError as error:
            if error.code == _DENIED:
                raise CatalogError(f"Could not {action}: access is denied. {_POLICY}") from error
            raise

    def _describe(self, noun: str, operation: str, key: str, **id_: str) -> Json | Refusal:
        self._asked[noun] += 1
        try:
            with aws.aws_errors(f"read the QuickSight {noun} {', '.join(id_.values())}"):
                found: Json = getattr(self._client, operation)(AwsAccountId=self._id, **id_).get(key)
        except CatalogError as error:
            if _is_server_error(error):
                self._failures_in_a_row[operation] += 1
                if self._failures_in_a_row[operation] >= _MOST_FAILURES_IN_A_ROW:
                    raise _outage(_MOST_FAILURES_IN_A_ROW) from error
                return Refusal(_FAILED)
            if not isinstance(error, aws.AwsError) or error.code not in _REFUSALS:
                raise
            self._denied[noun] += error.code == _DENIED
            return Refusal(error.code, bool(_SAYS_UPLOAD.search(str(error))))
        self._answered.add(operation)
        self._failures_in_a_row[operation] = 0
        return found or Refusal("InvalidParameterValueException")


def _is_server_error(error: CatalogError) -> bool:
    """Tells a failure to describe one thing from a fault in the credentials or the network, which fails every call."""
    return error.status >= 500 if isinstance(error, aws.AwsError) else aws.is_timeout(error)


def _outage(count: int) -> CatalogError:
    return CatalogError(f"QuickSight failed for {count} requests in a row, so nothing was written. Try again later.")
