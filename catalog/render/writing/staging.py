"""Builds beside the output folder and swaps the result in, so that the last good site is always whole."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import filelock

from catalog.model.addresses import RECORD
from catalog.render.writing.record import read_record
from catalog.support import workers
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter


def check_output_folder(out: Path) -> None:
    """Refuses a folder that holds someone else's work, or that cannot be swapped."""
    folder = out.resolve()
    for parent in folder.parents:
        if parent.is_file():
            raise CatalogError(f"Will not build into {out}: {parent} is a file. Choose another folder with --out.")
        if read_record(parent):
            raise CatalogError(
                f"Will not build into {out}: it is inside the site in {parent}, whose readers would get it too. "
                "Choose a folder beside that one."
            )
    if not folder.exists():
        return
    if not folder.is_dir():
        raise CatalogError(f"{out} is a file. Name a folder with --out.")
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith(".") and path.name != "CNAME")
    if names and not read_record(folder):
        cause = f"its {RECORD} is damaged" if (folder / RECORD).exists() else f"it holds {names[0]}, which is not ours"
        raise CatalogError(f"Will not build into {out}: {cause}. Choose another folder with --out, or empty this one.")
    if Path.cwd().is_relative_to(folder) or os.path.ismount(folder):
        raise CatalogError(
            f"{out} cannot be replaced in one step: it is a mount point or holds the current folder. "
            f"Name a folder inside it, such as --out {out / 'site'}."
        )


@contextmanager
def staged(out: Path, reporter: Reporter) -> Iterator[Path]:
    """An empty folder that takes the place of `out` if the block ends well. Builds into one folder take turns."""
    try:
        yield from _staged(out.resolve(), reporter)
    except OSError as error:
        raise CatalogError(
            f"Could not write the site for {out}: {error.strerror or error}. The last site is unchanged. "
            f"A build needs room for a second copy in {out.resolve().parent}, and the right to write there."
        ) from error


def _staged(out: Path, reporter: Reporter) -> Iterator[Path]:
    out.parent.mkdir(parents=True, exist_ok=True)
    new, old, lock_path = (out.with_name(f".{out.name}.catalog-{part}") for part in ("new", "old", "lock"))
    with _turn(lock_path, reporter):
        try:
            _tidy_up(out, new, old)
            check_output_folder(out)
            new.mkdir()
            yield new
            if out.exists():
                _keep_other_files(out, new)
                shutil.copymode(out, new)
            _swap(new, out, old)
        finally:
            _tidy_up(out, new, old)


@contextmanager
def _turn(path: Path, reporter: Reporter) -> Iterator[None]:
    lock = filelock.FileLock(path)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        reporter.note("Waiting for another build into the same folder.")
        lock.acquire()
    try:
        yield
    finally:
        # Removed while it is held: filelock tries again if it finds that it has locked a file that is gone.
        with suppress(OSError):
            path.unlink()
        lock.release()


def share_file(source: str | Path, target: str | Path) -> None:
    """Gives the new site a file of the last one.

    A hard link costs no disk and keeps the file's date. Some file systems have none.
    """
    try:
        os.link(source, target)
    except OSError:
        # A copy would overwrite what is in the way, which must be an error here as it is in a cold build.
        Path(target).touch(exist_ok=False)
        shutil.copy2(source, target)


def _tidy_up(out: Path, new: Path, old: Path) -> None:
    """Removes a build's working folders. If a build was killed during the swap, this restores the last site."""
    if old.exists() and not out.exists():
        old.rename(out)
    for folder in (new, old):
        _remove(folder)


def _remove(folder: Path) -> None:
    """Deletes a site, several of its folders at once."""
    remove = partial(shutil.rmtree, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():
        with ThreadPoolExecutor(workers.cpu_count()) as threads:
            threads.map(remove, folder.iterdir())
    remove(folder)


def _keep_other_files(out: Path, new: Path) -> None:
    """Carries over to the new site every file that the last build did not write, such as `.git` and `CNAME`."""
    record = read_record(out)
    ours = {RECORD, *(record.files if record else ())}
    for folder, folders, names in os.walk(out):
        relative = Path(folder).relative_to(out)
        prefix = f"{relative.as_posix()}/" if relative.parts else ""
        if not folders and not names:
            (new / relative).mkdir(parents=True, exist_ok=True)
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for name in (name for name in names + links if prefix + name not in ours):
            source, target = Path(folder, name), new / relative / name
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                if source.is_symlink():
                    target.symlink_to(source.readlink())
                else:
                    share_file(source, target)


def _swap(new: Path, out: Path, old: Path) -> None:
    if out.exists() and _exchange(new, out):
        return
    if out.exists():
        out.rename(old)
    new.rename(out)


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, where the system can. Python's own library has no call for it."""
    if sys.platform not in ("linux", "darwin"):
        return False
    libc = ctypes.CDLL(None)
    current_folder, swap = (-100 if sys.platform == "linux" else -2), 2
    rename = getattr(libc, "renameat2" if sys.platform == "linux" else "renameatx_np", None)
    return bool(rename and rename(current_folder, os.fsencode(first), current_folder, os.fsencode(second), swap) == 0)
