"""What action.yml runs."""

import os
import sys

from catalog.commands.action import run_action
from catalog.commands.action.event import read_event
from catalog.commands.action.inputs import read_inputs
from catalog.commands.action.job import Job
from catalog.support.errors import CatalogError

if __name__ == "__main__":
    try:
        sys.exit(run_action(read_inputs(os.environ), read_event(os.environ), Job(os.environ)))
    except CatalogError as error:
        print(f"::error::{error}")
        sys.exit(1)
