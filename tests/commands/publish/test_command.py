import pytest

from catalog.support import aws
from tests.commands.publish.sites import FILES, make_site


def test_a_dry_run_shows_the_plan_and_changes_nothing(cli, bucket, site):
    assert cli("publish", bucket.url("docs")).out.endswith("/docs: 8 uploaded, 0 deleted, 0 unchanged.\n")
    before = bucket.keys()
    make_site(site.folder, {path: FILES[path] for path in FILES if path != "404.html"} | {"new.html": b"new"})
    assert cli("publish", bucket.url("docs/"), "--dry-run").out.splitlines() == [
        "upload new.html",
        "delete 404.html",
        f"Would publish to {bucket.url('docs')}: 1 to upload, 1 to delete, 7 unchanged.",
    ]
    assert "8 to delete" in cli("publish", bucket.url("docs"), "--remove", "--dry-run").out
    assert bucket.keys() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: folder.rename(folder.with_name("moved")), "no such folder"),
        (lambda folder: (folder / ".catalog-site.json").unlink(), "no sound .catalog-site.json"),
        (lambda folder: (folder / ".catalog-site.json").write_text("{"), "no sound .catalog-site.json"),
        (lambda folder: (folder / "404.html").unlink(), "404.html cannot be read"),
        (lambda folder: (folder / "404.html").write_text("edited"), "404.html has changed"),
    ],
)
def test_a_folder_that_is_not_a_finished_catalog_is_refused(cli, bucket, site, damage, cause):
    damage(site.folder)
    outcome = cli("publish", bucket.url("docs"))
    assert (outcome.code, bucket.keys()) == (2, set())
    assert cause in outcome.err


def test_a_missing_bucket_is_named(cli, bucket, site):
    outcome = cli("publish", "s3://absent/docs")
    assert outcome.code == 2
    assert "s3://absent/docs" in outcome.err


@pytest.mark.parametrize("name", ["pr-12", "feature/../New thing"])
def test_a_preview_has_its_own_prefix_and_can_be_removed(cli, bucket, site, name):
    cli("publish", bucket.url("docs"))
    main = bucket.keys()
    cli("publish", bucket.url("docs"), "--preview", name)
    added = bucket.keys() - main
    assert len(added) == len(main)
    assert len({tuple(key.split("/")[:2]) for key in added}) == 1
    assert all(key.startswith("docs-previews/") for key in added)
    for expected in ("8 deleted", "Nothing to remove"):
        assert expected in cli("publish", bucket.url("docs"), "--preview", name, "--remove", "--site", "absent").out
        assert bucket.keys() == main


def test_an_empty_preview_name_does_not_mean_the_main_site(cli, bucket, site):
    cli("publish", bucket.url("docs"))
    assert cli("publish", bucket.url("docs"), "--preview", "", "--remove").code == 2
    assert bucket.get("docs/index.html") == FILES["index.html"]


def test_cloudfront_is_invalidated_after_a_change_and_a_failure_is_made_up_for(cli, bucket, site, tmp_path):
    cloudfront = aws.client("cloudfront")
    origin = {"Id": "s3", "DomainName": "b.s3.amazonaws.com", "S3OriginConfig": {"OriginAccessIdentity": ""}}
    distribution = cloudfront.create_distribution(
        DistributionConfig={
            "CallerReference": bucket.name,
            "Origins": {"Quantity": 1, "Items": [origin]},
            "DefaultCacheBehavior": {"TargetOriginId": "s3", "ViewerProtocolPolicy": "https-only"},
            "Comment": "",
            "Enabled": True,
        }
    )["Distribution"]["Id"]
    (tmp_path / "mkdocs.yml").write_text(
        f"site_name: x\nplugins:\n- catalog:\n    publish: {{cloudfront: {distribution}, cloudfront_path: /dbt/}}\n"
    )
    assert cli("publish", bucket.url("docs"), "--cloudfront", "MISTYPED").code == 2
    assert "Invalidated" in cli("publish", bucket.url("docs")).out
    assert "Invalidated" not in cli("publish", bucket.url("docs")).out
    (made,) = cloudfront.list_invalidations(DistributionId=distribution)["InvalidationList"]["Items"]
    batch = cloudfront.get_invalidation(DistributionId=distribution, Id=made["Id"])["Invalidation"]["InvalidationBatch"]
    assert batch["Paths"]["Items"] == ["/dbt/*"]
