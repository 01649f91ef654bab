"""The CloudFormation template: a function, its URL, its role and its logs."""

from typing import Any

import yaml

from catalog.commands.publish.function.config import SECRET_OF, SESSION_KEY
from catalog.commands.publish.package import HANDLER, function_source
from catalog.commands.publish.server import Server

DESCRIPTION = "Serves a data catalog from S3. Made by catalog publish."
"""Tells our stacks from any other of the same name, so it must never change."""
RUNTIME = "python3.13"

Json = dict[str, Any]


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data: object) -> bool:
        """Writes every value out in full. CloudFormation does not read YAML's aliases."""
        return True


def render_template(server: Server) -> str:
    auth_type = server.auth_type
    resources = {
        "Logs": _resource("Logs::LogGroup", LogGroupName=f"/aws/lambda/{server.name}", RetentionInDays=90),
        "Role": _role(server),
        "Url": _resource("Lambda::Url", TargetFunctionArn={"Fn::GetAtt": ["Function", "Arn"]}, AuthType=auth_type),
        **(_open_url() if auth_type == "NONE" else {}),
        "Function": _function(server),
    }
    template = {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": DESCRIPTION,
        "Outputs": {"Site": {"Value": str(server.address)}, "SignIn": {"Value": server.config.sign_in}},
        "Resources": resources,
    }
    return yaml.dump(template, Dumper=_Dumper, sort_keys=False, width=200)


def _resource(kind: str, **properties: object) -> Json:
    return {"Type": f"AWS::{kind}", "Properties": properties}


def _function(server: Server) -> Json:
    return _resource(
        "Lambda::Function",
        FunctionName=server.name,
        Runtime=RUNTIME,
        Handler=HANDLER,
        MemorySize=1024,
        Timeout=30,
        Role={"Fn::GetAtt": ["Role", "Arn"]},
        LoggingConfig={"LogGroup": {"Ref": "Logs"}},
        Environment={"Variables": server.config.to_environment()},
        Code={"ZipFile": function_source()},
    )


def _open_url() -> Json:
    """Lets anyone call the function's URL.

    A URL without IAM needs both permissions. The function itself then checks who is asking.
    """
    anyone = {"FunctionName": {"Ref": "Function"}, "Principal": "*"}
    return {
        "ReachUrl": _resource(
            "Lambda::Permission", **anyone, Action="lambda:InvokeFunctionUrl", FunctionUrlAuthType="NONE"
        ),
        "InvokeThroughUrl": _resource(
            "Lambda::Permission", **anyone, Action="lambda:InvokeFunction", InvokedViaFunctionUrl=True
        ),
    }


def _role(server: Server) -> Json:
    config = server.config
    here = "${AWS::Region}:${AWS::AccountId}"
    statements = [
        _allow(["s3:GetObject"], f"s3:::{config.bucket}/{config.prefix}*"),
        _allow(["logs:CreateLogStream", "logs:PutLogEvents"], f"logs:{here}:log-group:/aws/lambda/{server.name}:*"),
    ]
    if config.sign_in in SECRET_OF:
        names = (SESSION_KEY, SECRET_OF[config.sign_in])
        parameters = [f"ssm:{here}:parameter{config.secrets_path}/{name}" for name in names]
        statements.append(_allow(["ssm:GetParameter"], *parameters))
    if server.kms_key:
        statements.append({"Effect": "Allow", "Action": ["kms:Decrypt"], "Resource": [server.kms_key]})
    trust = {"Effect": "Allow", "Principal": {"Service": "lambda.amazonaws.com"}, "Action": "sts:AssumeRole"}
    return _resource(
        "IAM::Role",
        AssumeRolePolicyDocument={"Version": "2012-10-17", "Statement": [trust]},
        Policies=[{"PolicyName": "serve", "PolicyDocument": {"Version": "2012-10-17", "Statement": statements}}],
    )


def _allow(actions: list[str], *resources: str) -> Json:
    arns = [{"Fn::Sub": f"arn:${{AWS::Partition}}:{resource}"} for resource in resources]
    return {"Effect": "Allow", "Action": actions, "Resource": arns}
