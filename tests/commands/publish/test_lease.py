import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog.commands.publish import folder
from catalog.support import lease
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from tests.commands.publish.sites import FILES, make_site
from tests.commands.publish.wire import intercept

LEASE = f"docs/{folder.LEASE}"


def lease_of(publisher):
    return lease.Lease(publisher.folder.bucket, folder.LEASE, "publish")


@pytest.fixture(autouse=True)
def quick_polling(monkeypatch):
    monkeypatch.setattr(lease, "_POLL_SECONDS", 0.05)


def test_two_at_once_take_turns(bucket, site, tmp_path, publisher_for):
    midway, waiting = threading.Event(), threading.Event()

    def pause(name, path):
        if (name, path) == ("PutObject", "index.html"):
            midway.set()
            assert waiting.wait(30)

    class Watcher(Reporter):
        def progress(self, activity, done=0, total=0):
            if "Waiting" in activity:
                waiting.set()

    files = {path: b"second" for path in FILES if "orders" not in path}
    other = make_site(tmp_path / "other", files)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(intercept(publisher_for(), pause).sync, site)
        assert midway.wait(30)
        with pytest.raises(CatalogError, match="Another publish is writing"):
            publisher_for(wait=0).sync(other)
        publisher_for(reporter=Watcher()).sync(other)
        first.result()
    assert bucket.keys() == {f"docs/{path}" for path in [*files, ".catalog-publish.json"]}
    assert {bucket.get(f"docs/{path}") for path in files} == {b"second"}


def test_a_file_that_a_running_publish_deletes_is_not_taken_for_someone_elses(bucket, site, tmp_path, publisher_for):
    publisher_for().sync(site)
    bucket.put(LEASE, b"a running publish")
    smaller = [make_site(tmp_path / "smaller", {"index.html": FILES["index.html"]})]

    def let_it_end_after_the_listing(name, path):
        if name == "GetObject" and smaller:
            bucket.client.delete_object(Bucket=bucket.name, Key=LEASE)
            publisher_for().sync(smaller.pop())

    assert len(intercept(publisher_for(), let_it_end_after_the_listing).sync(site).uploads) == len(FILES) - 1


def test_the_lease_of_a_killed_publish_expires(bucket, publisher_for, monkeypatch):
    assert lease_of(publisher_for()).try_to_take()
    successor = lease_of(publisher_for())
    assert not successor.try_to_take()
    monkeypatch.setattr(lease, "LIFETIME", 1)
    time.sleep(2.1)
    assert successor.try_to_take()


def test_of_two_that_find_no_lease_one_gets_it(publisher_for):
    winner = lease_of(publisher_for())

    def slip_in(name, _):
        if name == "PutObject":
            assert winner.try_to_take()

    assert not lease_of(intercept(publisher_for(), slip_in)).try_to_take()


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_lease_is_renewed_and_a_holder_that_lost_it_stops(bucket, publisher_for, monkeypatch):
    monkeypatch.setattr(lease, "_RENEWALS_PER_LIFETIME", 200)

    def has_stopped():
        try:
            held.check()
        except CatalogError:
            return True
        return False

    with lease.hold_lease(
        publisher_for().folder.bucket, folder.LEASE, job="publish", wait=0, reporter=Reporter()
    ) as held:
        first = bucket.get(LEASE)
        wait_until(lambda: bucket.get(LEASE) != first)
        assert not has_stopped()
        bucket.put(LEASE, b"a successor")
        wait_until(has_stopped)
    assert bucket.get(LEASE) == b"a successor"


def test_a_publish_whose_lease_ran_out_writes_no_more(bucket, site, publisher_for, monkeypatch):
    monkeypatch.setattr(lease, "_SAFE_SHARE", 0)
    with pytest.raises(CatalogError, match="could not be renewed"):
        publisher_for().sync(site)
    assert bucket.keys() == {LEASE}
