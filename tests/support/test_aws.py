import sys

import pytest

from catalog.support import aws
from catalog.support.errors import CatalogError


@pytest.mark.parametrize("url", ["s3://docs/a/b", "s3://docs/a/b/", " S3://docs//a/b\n"])
def test_an_address_reads_the_same_however_it_is_typed(url):
    address = aws.parse_s3_url(url)
    assert (address.bucket, address.prefix, str(address)) == ("docs", "a/b/", "s3://docs/a/b")


@pytest.mark.parametrize("url", ["docs/a", "s3://", "s3:///a", "https://docs/a", "s3://a b/c"])
def test_other_addresses_are_refused(url):
    with pytest.raises(CatalogError, match="s3://BUCKET/PREFIX"):
        aws.parse_s3_url(url)


def test_an_error_from_aws_names_the_action_the_cause_and_the_fix(bucket):
    with (
        pytest.raises(aws.AwsError, match=r"Could not list it: .*NoSuchBucket.*create it") as caught,
        aws.aws_errors("list it"),
    ):
        bucket.client.list_objects_v2(Bucket="absent")
    assert caught.value.status == 404


def test_missing_credentials_say_how_to_give_some(bucket, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(CatalogError, match="AWS_PROFILE"), aws.aws_errors("list it"):
        aws.client("s3").list_objects_v2(Bucket=bucket.name)


def test_the_region_is_chosen_as_the_aws_cli_chooses_it(bucket, monkeypatch):
    assert aws.client("s3").meta.region_name == "us-east-1"
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert aws.client("s3").meta.region_name == "eu-west-1"


def test_a_profiles_credentials_are_asked_for_once(bucket, monkeypatch, tmp_path):
    (tmp_path / "ask.sh").write_text(
        f"echo asked >> '{tmp_path}/asked'\n" + """echo '{"Version": 1, "AccessKeyId": "a", "SecretAccessKey": "b"}'"""
    )
    (tmp_path / "config").write_text(f"[default]\ncredential_process = sh '{tmp_path}/ask.sh'\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    for _ in range(2):
        aws.client("s3").head_bucket(Bucket=bucket.name)
    assert (tmp_path / "asked").read_text() == "asked\n"


def test_without_boto3_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(CatalogError, match="`aws` extra"):
        aws.client("s3")
