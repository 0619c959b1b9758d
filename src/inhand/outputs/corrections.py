"""A person's corrections: a journal that only grows, beside the model's own output."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.limits import parse_json
from inhand.core.spans import overlaps
from inhand.core.timeline import Change
from inhand.core.types import Bout, Hand, automatic_name, automatic_number

CORRECTIONS_FILE = "corrections.jsonl"
CORRECTIONS_FORMAT = 1


def read_changes(folder: Path) -> list[Change]:
    """Those that stand, in order."""
    path, changes = folder / CORRECTIONS_FILE, []
    if not path.exists():
        return []
    # What follows the last line break was cut off while it was being saved.
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
        try:
            record = parse_json(path, line)
            if record["format_version"] > CORRECTIONS_FORMAT:
                raise InputError(f"{path}: written by a newer inhand; upgrade to open it")
            if record["change"] is not None:
                changes.append(Change.model_validate(record["change"]))
            elif changes:
                changes.pop()
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}, line {number}: damaged; mend or remove the line") from error
    return changes


def save_change(folder: Path, change: Change | None) -> None:
    """On the disk when this returns. None undoes the last change that stands."""
    fields = change and change.model_dump(mode="json")
    line = json.dumps({"format_version": CORRECTIONS_FORMAT, "change": fields}) + "\n"
    with (folder / CORRECTIONS_FILE).open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        if file.read() not in (b"", b"\n"):
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)
        file.write(line.encode("ascii"))
        file.flush()
        os.fsync(file.fileno())


def keep_numbers(
    bouts: Sequence[Bout], earlier: Sequence[Bout], changes: Sequence[Change]
) -> list[Bout]:
    """Gives each object the number that it had in an earlier analysis, or one never used.

    Corrections mention objects by number, so a number must not pass to another thing.
    """
    shared: Counter[tuple[str, str]] = Counter()
    for hand in Hand:
        new, old = ([bout for bout in side if bout.hand is hand] for side in (bouts, earlier))
        for one, other, both in overlaps(*([bout.span for bout in side] for side in (new, old))):
            shared[new[one].identity, old[other].identity] += round(1000 * (both[1] - both[0]))
    numbers: dict[str, str] = {}
    taken = {""}
    for (new_name, old_name), _ in shared.most_common():
        if new_name not in numbers and old_name not in taken:
            numbers[new_name] = old_name
            taken.add(old_name)
    mentioned = [*earlier, *(bout for change in changes for bout in change.added)]
    used = (automatic_number(name) for bout in mentioned for name in (bout.object, bout.identity))
    highest = max(used, default=0)
    unmatched = dict.fromkeys(bout.identity for bout in bouts if bout.identity not in numbers)
    numbers |= {name: automatic_name(highest + step) for step, name in enumerate(unmatched, 1)}
    return [
        replace(
            bout,
            identity=numbers[bout.identity],
            object=numbers[bout.identity] if bout.object == bout.identity else bout.object,
        )
        for bout in bouts
    ]
