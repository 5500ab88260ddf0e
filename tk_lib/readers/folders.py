"""Which files to read, and in which format. A folder's data are its files of one kind at one depth."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal, TypeVar

from . import sources
from .sources import Contents, Location, blame, mapped, plain_suffix

T = TypeVar("T")
Format = Literal["brackets", "svmlight", "kelp", "conllu", "html", "xml"]
SUFFIXES: dict[str, Format] = {".html": "html", ".htm": "html", ".xml": "xml", ".xhtml": "xml"}
SUFFIXES |= {".conllu": "conllu", ".conll": "conllu"}
# What the start of a file looks like, after any comments.
STARTS: dict[Format, bytes] = {
    "html": rb"(?is)(?=<).{0,2000}?<(!doctype )?html",
    "xml": rb"<[A-Za-z?!](?![^\n]*[\t,;|]\x22?\(\w[^()\n]*[( ])(?!(?s:.*)\n\s*\( ?\(\w)",
    "kelp": rb"[^(\n]*\|B[A-Z]+:[^|\s]*\|",
    "svmlight": rb"[^(\n]*\|B[A-Z]+\|",
    "conllu": rb"1(-\d+)?(?![^\r\n]*\t\(\S[^\t\r\n]*[ (][^\t\r\n]*\))(\t[^\t\r\n]*){9}",
    "brackets": rb'(?s).*?(^|[\r\n\t,;|])[ "]*\(|.*?\([^()\r\n]+\(',
}
COMMENTS = re.compile(rb"(\xef\xbb\xbf|\s|#[^|\r\n]*[\r\n])*+")
PAGE_FILES = "*.*[hH][tT][mM]*"  # .html, .htm and .xhtml in either case, and compressed too
PROSE = re.compile(r"(readme|licen[cs]e)(\..*)?|.*\.(md|css|js|py|svg|dtd|xsd)", re.IGNORECASE)


def format_of(name: str, data: bytes) -> Format | None:
    """By the file's suffix, or else by how it starts."""
    start = COMMENTS.sub(b"", data[:100_000], 1)[:20_000]
    kinds = (kind for kind, pattern in STARTS.items() if re.match(pattern, start))
    return SUFFIXES.get(plain_suffix(name)) or next(kinds, None)


def is_folder(path: Path) -> bool:
    """An archive reads as a folder."""
    return path.is_dir() or bool(sources.ARCHIVE.search(path.name))


def files_in(folder: Path, pattern: str | None, format: Format | None) -> Contents:
    """The files to read, in order."""
    with blame(folder):
        contents = sources.folder_contents(folder) if folder.is_dir() else sources.archive_contents(folder)
        return {place: contents[place] for place in _choose(contents, pattern, format, folder)}


def read_each(
    path: Location, pattern: str | None, format: Format | None, read: Callable[[str, PurePosixPath, bytes], T]
) -> list[T]:
    """Call `read` with each file's full name, its place in the folder or archive, and its bytes."""
    if not is_folder(path := sources.as_path(path)):
        with blame(path):
            return [read(str(path), PurePosixPath(path.name), sources.read_bytes(path))]
    contents = files_in(path, pattern, format)
    results, faults = [], []

    def read_one(place: PurePosixPath) -> None:
        try:
            with blame(file := str(path / place)):
                results.append(read(file, place, contents[place]()))
        except ValueError as error:
            faults.append(str(error))

    mapped(read_one, contents)
    if faults:
        advice = f"Mend {len(faults)} of {len(contents)} files, or say with pattern= which files to read."
        raise ValueError("\n".join([*faults, advice]))
    return results


def _choose(
    contents: Contents, pattern: str | None, format: Format | None, path: Path
) -> list[PurePosixPath]:
    visible = {p for p in contents if not p.name.startswith(".") and ".ipynb_checkpoints" not in p.parts}
    files = {p.parts for p in visible}
    pages = {p.with_suffix("") for p in visible if SUFFIXES.get(p.suffix.lower()) == "html"}
    places = sorted((p for p in visible if not _is_companion(p, files, pages)), key=_numbers_in_order)
    if pattern:
        visible = {place for place in visible if _matches(place, pattern)}
        chosen = [place for place in places if place in visible and ("/" in pattern or not _is_hidden(place))]
    else:
        chosen = _of_one_kind(
            [p for p in places if not PROSE.fullmatch(p.name) and not _is_hidden(p)], contents, format
        )
    if not chosen:
        like = f" in files like {'*.html' if pattern == PAGE_FILES else pattern}"
        raise ValueError("it holds no trees" + (like if pattern else ""))
    if others := [p for p in visible - set(chosen) if p.suffix == chosen[0].suffix or not _is_hidden(p)]:
        warnings.warn(f"{path}: left out {_some(others)}. pattern= says which files to read.", stacklevel=6)
    return chosen


def _is_hidden(place: PurePosixPath) -> bool:
    return any(part[0] == "." and not part.isupper() for part in place.parts)  # a class may be called .NET


def _matches(place: PurePosixPath, pattern: str) -> bool:
    """A pattern without a slash holds at any depth. Others start from the top of the folder."""
    return ("/" / place).match("/" * ("/" in pattern) + pattern)


def _is_companion(place: PurePosixPath, files: set[tuple[str, ...]], pages: set[PurePosixPath]) -> bool:
    """Whether it is named after another file: a backup such as `a.xml.old`, or a saved page's `a_files/`."""
    bare = re.sub(r"(?i)^copy of |[ _-]+copy\b", "", place.name).strip("#~$")
    if any((*place.parts[:-1], name) in files for name in {bare, bare.rpartition(".")[0]} - {place.name}):
        return True
    return bool(pages) and any(
        f.parent / re.sub(r"[-_. ][^-_. ]+$", "", f.name) in pages for f in place.parents[:-1]
    )


def _of_one_kind(
    places: list[PurePosixPath], contents: Contents, format: Format | None
) -> list[PurePosixPath]:
    """The largest group of files with one suffix at one depth, among those that look like trees."""
    groups: dict[tuple[str, int], list[PurePosixPath]] = defaultdict(list)
    for place in places:
        suffix = plain_suffix(place.name)
        groups[SUFFIXES.get(suffix, suffix), len(place.parts)].append(place)

    def looks(group: list[PurePosixPath]) -> Format | None:
        for place in group[:5]:
            with suppress(ValueError), blame(place):
                data = contents[place]()
                if (b"\0" not in data[:100] or place.suffix in SUFFIXES) and (
                    kind := format_of(place.name, data)
                ):
                    return kind
        return None

    found = [(group, looks(group)) for group in groups.values()]
    found.sort(key=lambda pair: (pair[1] == format is not None, pair[1] is not None, len(pair[0])))
    if not found:
        return []
    chosen, kind = found.pop()
    classes = {place.parts[0] for place in chosen}
    if rivals := [
        place
        for group, other in found
        for place in group
        if other and (other == kind or not format and len(place.parts) > 1 and place.parts[0] not in classes)
    ]:
        like = "*/" * (len(chosen[0].parts) - 1) + "*" + chosen[0].suffix
        raise ValueError(
            f"most files are like {chosen[0]}, but there are also {_some(rivals)}. "
            f'Say which to read, such as pattern="{like}", or pattern="*" for all'
        )
    return chosen


def _numbers_in_order(place: PurePosixPath) -> list[list[str]]:
    """Sort 2.xml before 10.xml."""
    return [[re.sub(r"\d+", lambda digits: digits[0].zfill(30), part), part] for part in place.parts]


def _some(places: Iterable[PurePosixPath]) -> str:
    names = sorted(map(str, places))
    return ", ".join(names[:20]) + f" and {len(names) - 20} more" * (len(names) > 20)
