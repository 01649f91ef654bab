import os
import time

import pytest

from catalog.support import lease
from catalog.support.errors import CatalogError
from catalog.support.place import Folder
from catalog.support.reporter import Reporter


def hold(folder):
    return lease.hold_lease(Folder(folder), "alerts/lease", job="notify", wait=0, reporter=Reporter())


def test_in_a_folder_one_job_holds_it_until_it_ends(tmp_path):
    with hold(tmp_path), pytest.raises(CatalogError, match="Another notify is writing"), hold(tmp_path):
        pass
    assert not (tmp_path / "alerts/lease").exists()


def test_a_job_that_fell_silent_does_not_delete_its_successors_lease(tmp_path):
    first, second = (lease.Lease(Folder(tmp_path), "lease", "notify") for _ in range(2))
    assert first.try_to_take()
    assert not second.try_to_take()
    os.utime(tmp_path / "lease", (time.time() - 2 * lease.LIFETIME,) * 2)
    assert second.try_to_take()
    first.release()
    assert (tmp_path / "lease").exists()
