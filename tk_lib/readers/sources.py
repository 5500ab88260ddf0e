"""The bytes behind a path: a file, a compressed file, or the files of a folder or an archive."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any
from unicodedata import normalize

from .. import limits

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
# What systems, editors and browsers leave beside data, and the notes that people do.
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|.*~|Thumbs\.db|desktop\.ini")
NOT_TREES = re.compile(
    r"(readme|licen[cs]e)(\.(txt|rst))?|.*\.(md|css|js|pdf|png|jpe?g|gif|svg|webp|ico|woff2?|dtd|xsd|bak)",
    re.IGNORECASE,
)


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


def plain_suffix(name: str) -> str:
    """The suffix that tells the format: ".xml" for "a.XML.gz"."""
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSORS else path).suffix


def read_bytes(path: Path) -> bytes:
    limits.check_size(path.stat().st_size)
    with path.open("rb") as file:
        return _unpack(file, path.name)


def write_bytes(path: Path, data: bytes) -> None:
    with COMPRESSORS.get(path.suffix.lower(), open)(path, "wb") as file:
        file.write(data)


def decode(data: bytes, encoding: str) -> str:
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


def files(path: Path, pattern: str | None) -> Iterator[tuple[str, PurePosixPath, bytes]]:
    """Each file's full name, its place in the folder or archive, and its bytes; in the order of the names."""
    if path.is_dir():
        for place in _wanted(_walk(path), pattern):
            with blame(path / place):
                data = read_bytes(path / place)
            yield str(path / place), place, data
    elif ARCHIVE.search(path.name):
        with blame(path):
            members = _members(path)
        places = _wanted(list(members), pattern)
        wrapped = len({place.parts[0] for place in places}) == 1 and len(places[0].parts) > 1
        for place in places:  # an archive of a folder reads as that folder
            yield str(path / place), PurePosixPath(*place.parts[wrapped:]), members[place]
    else:
        with blame(path):
            data = read_bytes(path)
        yield str(path), PurePosixPath(path.name), data


def _unpack(file: IO[bytes], name: str, used: int = 0) -> bytes:
    opener = COMPRESSORS.get(PurePosixPath(name.lower()).suffix)
    stream, data = opener(file) if opener else file, io.BytesIO()
    while block := stream.read(2**20):
        data.write(block)
        limits.check_size(data.tell() + used)
    return data.getvalue()


def _walk(folder: Path) -> list[PurePosixPath]:
    places, waiting = [], [folder]
    while waiting:
        parent = waiting.pop()
        for path in parent.iterdir():
            if not path.is_dir():
                places.append(PurePosixPath(path.relative_to(folder).as_posix()))
            elif not CLUTTER.fullmatch(path.name) and not parent.resolve().is_relative_to(path.resolve()):
                waiting.append(path)  # links are followed, but not back up
    return places


def _members(archive: Path) -> dict[PurePosixPath, bytes]:
    """An archive's files, in memory: nothing is written, and the size limit is for all of them together."""
    members, used = {}, 0
    for name, file in _open_members(archive):
        data = members[PurePosixPath(name.lstrip("/"))] = _unpack(file, name, used)
        used += len(data)
    return members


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


def _wanted(places: list[PurePosixPath], pattern: str | None) -> list[PurePosixPath]:
    # A browser saves "page.html" with its pictures and frames in "page_files".
    saved = {place.with_name(f"{place.stem}_files") for place in places if place.suffix in (".html", ".htm")}
    return sorted(
        place
        for place in places
        if not any(map(CLUTTER.fullmatch, place.parts))
        and saved.isdisjoint(place.parents)
        and (place.match(pattern) if pattern else not NOT_TREES.fullmatch(place.name))
    )
