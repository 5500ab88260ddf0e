"""The files listed in upstream.tsv, fetched on first use by pinned commit and checked by SHA-256.

If the environment variable `TK_DATA` names a folder, the files are read from it, as owner/repo/path,
and only `fetch_all` uses the network.
"""

import csv
import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tk_lib.common.progress import Progress

HOST = "https://raw.githubusercontent.com"
LISTING = Path(__file__).parent / "upstream.tsv"
RETRIES = 2


class DataError(OSError):
    """A data set is not on this machine, and could not be fetched."""


@dataclass(frozen=True)
class File:
    """A row of upstream.tsv."""

    dataset: str
    repo: str
    commit: str
    path: str
    sha256: str
    licence: str
    label: str
    group: str

    @property
    def name(self) -> str:
        return f"{self.repo}/{self.path}"

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repo}/{self.commit}/{quote(self.path)}"

    def is_in(self, folder: Path) -> bool:
        path = folder / self.name
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def listed(*datasets: str) -> list[File]:
    """The files of these data sets, or of all."""
    with LISTING.open(encoding="utf-8", newline="") as rows:
        files = [File(**row) for row in csv.DictReader(rows, delimiter="\t")]
    known = sorted({file.dataset for file in files})
    if unknown := [name for name in datasets if name not in known]:
        raise ValueError(f"there is no data set {unknown[0]!r}; there are {', '.join(known)}")
    return [file for file in files if file.dataset in (datasets or known)]


def data_folder() -> Path:
    """`TK_DATA`, or else the user's cache folder."""
    if named := os.environ.get("TK_DATA"):
        return Path(named).expanduser()
    import pooch

    return Path(pooch.os_cache("tk_lib"))


def missing(*datasets: str) -> list[str]:
    """Which of these data sets, or of all, have a file that is absent or damaged. Uses no network."""
    folder = data_folder()
    return sorted({file.dataset for file in listed(*datasets) if not file.is_in(folder)})


def fetch_all(folder: str | os.PathLike[str] | None = None) -> Path:
    """Download whatever `folder` (by default `data_folder()`) lacks. A copy of it can serve as `TK_DATA`."""
    folder = data_folder() if folder is None else Path(folder).expanduser()
    _download([file for file in listed() if not file.is_in(folder)], folder)
    return folder


def fetch(files: Sequence[File]) -> list[Path]:
    """Where these files are, downloaded first if need be."""
    folder = data_folder()
    absent = [file for file in files if not file.is_in(folder)]
    if absent and os.environ.get("TK_DATA"):
        fault = "has the wrong SHA-256" if (folder / absent[0].name).exists() else "is not there"
        raise DataError(
            f"TK_DATA names {folder}, but {absent[0].name} {fault}. "
            "With a network, tk_data.fetch_all() completes the folder."
        )
    _download(absent, folder)
    return [folder / file.name for file in files]


def _download(files: Sequence[File], folder: Path) -> None:
    if not files:
        return
    import pooch

    store = pooch.Pooch(
        folder,
        base_url="",
        registry={file.name: f"sha256:{file.sha256}" for file in files},
        urls={file.name: file.url for file in files},
        retry_if_failed=RETRIES,
    )

    def download(file: File) -> None:
        try:
            (folder / file.name).parent.mkdir(parents=True, exist_ok=True)  # pooch's own would race
            path = Path(store.fetch(file.name))
            path.chmod(path.parent.stat().st_mode & 0o666)  # pooch leaves it readable by its owner alone
        except (OSError, ValueError) as error:  # pooch reports a wrong hash as a ValueError
            raise DataError(
                f"could not download {file.url} for the data set {file.dataset!r}: {error}\n"
                "Try again, or set TK_DATA to a folder that tk_data.fetch_all(folder) filled elsewhere."
            ) from None

    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # one bar, in place of a line for each of hundreds of files
    try:
        # An error or Ctrl-C cancels the files not yet begun.
        with Progress("Downloading", len(files)) as progress, ThreadPoolExecutor(4) as pool:
            for _ in pool.map(download, files):
                progress.advance()
    finally:
        logger.setLevel(level)
