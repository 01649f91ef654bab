"""Creates, updates and deletes the CloudFormation stack that serves a site."""

import time
from dataclasses import dataclass
from itertools import takewhile

from catalog.commands.publish.template import DESCRIPTION
from catalog.support.aws import AwsError, S3Address, aws_errors, client
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

_POLL_SECONDS = 3
_LONGEST_WAIT = 20 * 60
_NEVER_CREATED = "ROLLBACK_COMPLETE"
_FAILURES = ("_FAILED", "ROLLBACK_IN_PROGRESS")


@dataclass(frozen=True)
class StackState:
    status: str
    description: str
    outputs: dict[str, str]


class Stack:
    def __init__(self, name: str, reporter: Reporter) -> None:
        self._name = name
        self._reporter = reporter
        self._client = client("cloudformation")

    def claim(self, address: S3Address, *, take_over: bool) -> StackState | None:
        """Gives the stack's state, if it exists. Refuses a stack that serves something else."""
        state = self._settled()
        if state and state.description != DESCRIPTION:
            raise CatalogError(f"The stack {self._name} was not made by catalog. Give --lambda another name.")
        if state and state.outputs.get("Site", str(address)) != str(address) and not take_over:
            raise CatalogError(
                f"The stack {self._name} serves {state.outputs['Site']}, not {address}. "
                "Give --lambda another name, or point it here with --take-over."
            )
        return state

    def deploy(self, template: str) -> None:
        state = self._settled()
        if state and state.status == _NEVER_CREATED:
            # CloudFormation cannot update a stack whose creation failed.
            self.delete()
            state = None
        send = self._client.update_stack if state else self._client.create_stack
        try:
            with aws_errors(f"deploy the stack {self._name}"):
                send(StackName=self._name, TemplateBody=template, Capabilities=["CAPABILITY_IAM"])
        except AwsError as error:
            if state and "No updates are to be performed" in str(error):
                return
            raise
        state = self._settled()
        if state is None or state.status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            raise CatalogError(f"The stack {self._name} could not be deployed: {self._failure()}")

    def url(self, auth_type: str) -> str:
        """Make the URL if it is missing: CloudFormation never restores a deleted one, and emulators may make none."""
        functions = client("lambda")
        try:
            with aws_errors(f"read the URL of the function {self._name}"):
                return str(functions.get_function_url_config(FunctionName=self._name)["FunctionUrl"])
        except AwsError as error:
            if error.status != 404:
                raise
        self._reporter.warn(f"The function {self._name} has no URL, although its stack lists one. Making a new one.")
        with aws_errors(f"give the function {self._name} a URL"):
            return str(functions.create_function_url_config(FunctionName=self._name, AuthType=auth_type)["FunctionUrl"])

    def delete(self) -> None:
        with aws_errors(f"delete the stack {self._name}"):
            self._client.delete_stack(StackName=self._name)
        if self._settled():
            raise CatalogError(f"The stack {self._name} could not be deleted: {self._failure()}")

    def _settled(self) -> StackState | None:
        deadline = time.monotonic() + _LONGEST_WAIT
        # A stack under review has a change set that waits for a person.
        while (state := self._state()) and state.status.endswith("_IN_PROGRESS") and "REVIEW" not in state.status:
            if time.monotonic() > deadline:
                raise CatalogError(f"The stack {self._name} is still {state.status}. Publish again when it ends.")
            self._reporter.progress(f"Waiting for the stack {self._name}")
            time.sleep(_POLL_SECONDS)
        return state

    def _state(self) -> StackState | None:
        try:
            with aws_errors(f"read the stack {self._name}"):
                stack = self._client.describe_stacks(StackName=self._name)["Stacks"][0]
        except AwsError as error:
            if "does not exist" in str(error):
                return None
            raise
        outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", [])}
        return StackState(stack["StackStatus"], stack.get("Description", ""), outputs)

    def _failure(self) -> str:
        """The first thing that went wrong in the last operation. Events come newest first."""
        with aws_errors(f"read why the stack {self._name} failed"):
            events = self._client.describe_stack_events(StackName=self._name)["StackEvents"]
        causes = [
            f"{event['LogicalResourceId']}: {reason}"
            for event in takewhile(lambda event: event.get("ResourceStatusReason") != "User Initiated", events)
            if (reason := event.get("ResourceStatusReason")) and event["ResourceStatus"].endswith(_FAILURES)
        ]
        return f"{causes[-1] if causes else 'no cause was given'}. Fix that and run the command again."
