"""Writing a file whole or not at all."""

import errno
import os
import re
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

_DESCRIPTOR = re.compile(r"/dev/(?:stdout|stderr|fd/\d+)|/proc/[^/]+/fd/\d+")
_MOST_LINKS = 40


def is_open_descriptor(path: str | Path) -> bool:
    """Whether it leads to a file that the process has open, as `/dev/stdout` does."""
    name = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        if _DESCRIPTOR.fullmatch(name) or not os.path.islink(name):
            break
        name = os.path.abspath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return bool(_DESCRIPTOR.fullmatch(name))


def _can_stand_in(temporary: Path, target: Path) -> bool:
    """Give it the target's owner, mode and attributes. A file with other names must be written itself."""
    old, new = target.stat(), temporary.stat()
    try:
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            os.chown(temporary, old.st_uid, old.st_gid)
        shutil.copystat(target, temporary)
        os.utime(temporary)
    except PermissionError:
        return False
    return old.st_nlink == 1


def _overwrite(target: Path, temporary: Path) -> None:
    """With room taken first and signals held back, so that only a failing machine can leave it half written."""
    with ExitStack() as stack, open(target, "r+b") as file, open(temporary, "rb") as new:
        if hasattr(signal, "pthread_sigmask"):
            held = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, held)
        size, old_size = temporary.stat().st_size, target.stat().st_size
        if hasattr(os, "posix_fallocate") and size > old_size:
            try:
                os.posix_fallocate(file.fileno(), 0, size)
            except OSError:
                file.truncate(old_size)
                raise
        shutil.copyfileobj(new, file)
        file.truncate()
        os.fsync(file.fileno())


@contextmanager
def atomic_write(path: str | Path, private: bool = False) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path` only if the block ends without an error.

    With `private`, only its owner may read it, whatever the file that it replaces allowed.
    """
    if is_open_descriptor(path) or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "ab") as file:  # A device or a pipe cannot be replaced, and the shell may have said `>>`.
            yield file
        return
    target = Path(os.path.realpath(path))
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        with open(temporary, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            if target.exists() and not private:
                shutil.copymode(target, temporary)  # A private file's text is never open to others.
            yield file
            file.flush()
            os.fsync(file.fileno())
        if private or not target.exists() or _can_stand_in(temporary, target):
            temporary.replace(target)
        else:
            _overwrite(target, temporary)
    except OSError as error:
        error.filename = os.fspath(path) if error.filename in (None, os.fspath(temporary)) else error.filename
        raise
    finally:
        temporary.unlink(missing_ok=True)
