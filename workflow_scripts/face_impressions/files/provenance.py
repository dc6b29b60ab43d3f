"""Each job leaves a record beside its outputs; following the records back gives their history."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from face_impressions import __version__
from face_impressions.files.atomic import staged
from face_impressions.files.digests import file_digest, value_digest
from face_impressions.files.listing import is_system_file

# A record is JSON, as it lies on disk and in `provenance.json`.
Record = dict[str, Any]
REQUIRED = {"rule", "inputs", "outputs", "files"}


def record_path(output: Path) -> Path:
    return output.with_name(f".{output.name}.job.json")


def files_in(output: Path) -> list[Path]:
    """Return an output that is a file, or all the files in one that is a folder."""
    paths = sorted([output, *output.rglob("*")])
    return [path for path in paths if path.is_symlink() or path.is_file()]


def write_record(record: Record, drafts: Mapping[Path, Path]) -> None:
    """Add the SHA-256 of each file, under the name that its draft is about to take."""
    files = {
        str(output / path.relative_to(draft)): file_digest(path)
        for output, draft in drafts.items()
        for path in files_in(draft)
    }
    text = json.dumps(record | {"outputs": [str(output) for output in drafts], "files": files})
    for output in drafts:
        with staged(record_path(output)) as draft:
            draft.write_text(text)


def read_record(output: Path) -> Record | None:
    """Return the record of the job that wrote `output`, or None if it is missing or damaged."""
    try:
        record = json.loads(record_path(output).read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.keys() >= REQUIRED else None


def result_digest(output: Path, digest: Callable[[Path], str] = file_digest) -> str | None:
    """Return a digest of a job's output as it is now, and of how it was made.

    It takes the place of the file's time, which a copy of the project may not keep. It is None
    for a file that no job wrote.
    """
    if not output.exists() or not (record := read_record(output)):
        return None
    written = [path for path in files_in(output) if str(path) in record["files"]]
    return value_digest([without_cost(record), [*map(digest, written)]])


def without_cost(record: Record) -> Record:
    """Leave out the job's time and memory, which differ from run to run."""
    return {key: value for key, value in record.items() if key != "cost"}


def foreign_files(output: Path) -> list[Path]:
    """Return the files at `output` that its job did not write, or that have changed since."""
    record = read_record(output) or {"outputs": [], "files": {}}
    # The results folder may have been renamed since.
    then = next(
        (Path(name) for name in record["outputs"] if Path(name).name == output.name), output
    )
    return [
        path
        for path in files_in(output)
        if not is_system_file(path.name)
        and (
            not path.is_file()
            or record["files"].get(str(then / path.relative_to(output))) != file_digest(path)
        )
    ]


def trace(outputs: Iterable[Path]) -> list[Record]:
    """Return the jobs that made `outputs`, each after those that made its inputs."""
    records: list[Record] = []
    seen: set[Path] = set()

    def visit(output: Path) -> None:
        if output in seen or not (record := read_record(output)):
            return
        seen.update([output, *map(Path, record["outputs"])])
        for source in record["inputs"]:
            visit(Path(source))
        records.append(record)

    for output in outputs:
        visit(output)
    return records


def shareable(record: Record) -> Record:
    """Return a job's record without its cost, and without the names of a lab's files of ratings.

    A participant's file is often named by their ID, and a setting may exclude them by it. The
    digests still show whether two studies read the same files in the same way.
    """
    record = without_cost(record)
    if record["rule"] != "summarise_ratings" or "ratings" not in record["settings"]:
        return record
    return record | {
        "inputs": [name for name in record["inputs"] if name not in record["content"]],
        "content": {"ratings": value_digest(sorted(record["content"].values()))},
        "settings": {"digest": value_digest(record["settings"])},
    }


def summarise(records: list[Record], config: Record) -> Record:
    """Return the data, config, code and libraries behind a result. It names no person."""

    def merged(key: str, rule: str | None = None) -> dict[str, str]:
        chosen = [shareable(record) for record in records if rule in (None, record["rule"])]
        return dict(sorted(item for record in chosen for item in record[key].items()))

    images = merged("content", "extract_features")
    tables = merged("content", "summarise_ratings")
    return {
        "face_impressions": __version__,
        "data": tables | {"images": value_digest(images)},
        "config": config,
        "code": merged("code"),
        "libraries": merged("libraries"),
    }
