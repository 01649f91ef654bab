"""CI stops a job with SIGTERM, which may arrive at any moment."""

import subprocess
import sys

import pytest

SCRIPT = """
import signal, time
from catalog.cli import _set_up_process

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

_set_up_process()
try:
    Garbage()
    time.sleep(30)
finally:
    print("cleared up")
"""


@pytest.mark.slow
def test_a_stop_that_arrives_while_python_frees_an_object_is_not_lost():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (143, "cleared up\n", "")
