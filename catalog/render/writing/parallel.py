"""Share the making of a site's files among processes."""

from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import Synchronized
from typing import Any

from catalog.render.site import Site
from catalog.render.writing.outputs import Task
from catalog.render.writing.stand_in import FATAL
from catalog.render.writing.writer import Writer, Written
from catalog.support import workers
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

_MOST_PROCESSES = 8
_COLUMNS_WORTH_A_PROCESS = 4000


def write_all(site: Site, tasks: Sequence[Task], writer: Writer, reporter: Reporter) -> Written:
    """Runs every task, in as many processes as are worth it.

    Each process, this one included, takes the next task until none is left.
    """
    size = sum(len(node.columns) + 10 for node in site.catalog.nodes.values())
    count = min(workers.cpu_count(), _MOST_PROCESSES, 1 + size // _COLUMNS_WORTH_A_PROCESS)
    written = Written()
    if count == 1:
        for index, task in enumerate(tasks):
            reporter.progress("Writing pages", index, len(tasks))
            written.add(writer.run(task, site))
        return written

    context = workers.context()
    taken = context.Value("i", 0)
    helpers = []
    try:
        for _ in range(count - 1):
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_help, args=(site, tasks, writer, taken, sender), daemon=True)
            workers.start(process)
            sender.close()
            helpers.append((process, receiver))
        written = _work(site, tasks, writer, taken, lambda done: reporter.progress("Writing pages", done, len(tasks)))
        for _, receiver in helpers:
            written.add(_result(receiver))
        return written
    finally:
        for process, _ in helpers:
            process.kill()
            process.join()


def _work(
    site: Site, tasks: Sequence[Task], writer: Writer, taken: "Synchronized[int]", on_step: Callable[[int], None]
) -> Written:
    written = Written()
    while (index := _take(taken)) < len(tasks):
        on_step(index)
        written.add(writer.run(tasks[index], site))
    return written


def _take(taken: "Synchronized[int]") -> int:
    # The lock is held for an instant, so only a process that died with it makes this time out.
    if not taken.get_lock().acquire(timeout=60):
        raise _died()
    try:
        taken.value += 1
        return taken.value - 1
    finally:
        taken.get_lock().release()


def _help(
    site: Site, tasks: Sequence[Task], writer: Writer, taken: "Synchronized[int]", sender: "Connection[Any, Any]"
) -> None:
    workers.follow_parent()
    try:
        sender.send(_work(site, tasks, writer, taken, lambda _: None))
    except FATAL as error:
        sender.send(error)
    except Exception as error:
        # Not every exception survives pickling.
        sender.send(RuntimeError(repr(error)))


def _result(receiver: "Connection[Any, Any]") -> Written:
    try:
        result: Written | Exception = receiver.recv()
    except (EOFError, OSError):
        raise _died() from None
    if isinstance(result, Exception):
        raise result
    return result


def _died() -> CatalogError:
    return CatalogError(
        "A worker process ended before its pages were written, so the last site is unchanged. "
        "If memory ran out, set CATALOG_WORKERS=1 and build again."
    )
