"""The bytes and the text behind a path: a file, a compressed file, or the files of a folder or an archive."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import length_hint
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar
from unicodedata import normalize

from .. import limits
from ..common.progress import Progress

T = TypeVar("T")
Location = str | os.PathLike[str]
Contents = dict[PurePosixPath, Callable[[], bytes]]  # each file's place in a folder, and how to read it

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)


@contextmanager
def blame(path: object) -> Iterator[None]:
    """Put the file's name before whatever is wrong with it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except (OSError, *DAMAGE) as error:
        if getattr(error, "errno", None):  # the system's own complaint, which names the file
            raise
        raise ValueError(f"{path}: cannot unpack it; it is damaged, cut short or misnamed: {error}") from None


def as_path(location: Location) -> Path:
    if not isinstance(location, str | os.PathLike):
        raise ValueError(f"expected the path of a file or a folder, not {type(location).__name__}")
    return Path(location).expanduser()


def mapped(read: Callable[[Any], T], parts: Iterable[Any], total: int | None = None) -> list[T]:
    """Read each part, with a progress bar if that takes long. Parts without a length need a `total`."""
    results = []
    with Progress("Reading", length_hint(parts) if total is None else total) as progress:
        for part in parts:
            results.append(read(part))
            progress.advance()
    return results


def plain_suffix(name: str) -> str:
    """The suffix that tells the format: ".xml" for "a.XML.gz"."""
    return match[1] if (match := re.search(r"(\.[^.]+?)(\.(gz|bz2|xz))?$", name.lower())) else ""


def read_bytes(path: Path) -> bytes:
    limits.check_size(path.stat().st_size)
    with path.open("rb") as file:
        return _unpack(file, path.name)


def write_bytes(path: Path, data: bytes) -> None:
    with COMPRESSORS.get(path.suffix.lower(), open)(path, "wb") as file:
        file.write(data)


def decode(data: bytes, encoding: str | None) -> str:
    encoding = encoding or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not {encoding} text (byte {error.object[error.start]:#04x}); "
            'name its encoding, such as encoding="latin-1" or encoding="utf-16"'
        ) from None
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}") from None
    if "\0" in text:
        raise ValueError(
            f'this is not {encoding} text: it holds NUL bytes; for UTF-16 pass encoding="utf-16"'
        )
    text = normalize("NFC", text)  # some systems save é as two characters
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def folder_contents(folder: Path) -> Contents:
    contents: Contents = {}
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        here = Path(parent)
        # Links are followed, but not back up. Nothing of use lies deep in a hidden folder such as .git.
        is_hidden = here != folder and here.name.startswith(".")
        folders[:] = [
            f for f in folders if not (is_hidden or here.resolve().is_relative_to((here / f).resolve()))
        ]
        place = PurePosixPath(here.relative_to(folder).as_posix())
        contents |= {place / name: partial(read_bytes, here / name) for name in names}
    return contents


def _raise(error: OSError) -> None:
    raise error  # or a folder that may not be read would pass for an empty one


def archive_contents(archive: Path) -> Contents:
    """Nothing is written, and the size limit is for all the files together."""
    contents: Contents = {}
    used = 0
    for name, file in _open_members(archive):
        place = PurePosixPath(name.lstrip("/"))
        if not place.name.startswith("."):
            used += len(data := _unpack(file, name, used))
            contents[place] = partial(bytes, data)
    # An archive of a folder reads as that folder.
    is_wrapped = len({place.parts[0] for place in contents}) == 1 and min(len(p.parts) for p in contents) > 1
    return {PurePosixPath(*place.parts[is_wrapped:]): read for place, read in contents.items()}


def _open_members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            yield from (
                (entry.filename, zipped.open(entry)) for entry in zipped.infolist() if not entry.is_dir()
            )
    else:
        with tarfile.open(archive) as tarred:
            for member in tarred:
                if (member.isfile() or member.islnk()) and (file := tarred.extractfile(member)):
                    yield member.name, file


def _unpack(file: IO[bytes], name: str, used: int = 0) -> bytes:
    opener = COMPRESSORS.get(name[name.rfind(".") :].lower())
    stream, data = opener(file) if opener else file, io.BytesIO()
    while block := stream.read(2**20):
        data.write(block)
        limits.check_size(data.tell() + used)
    return data.getvalue()
