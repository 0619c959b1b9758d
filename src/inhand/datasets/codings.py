"""Reads a person's coding of who held what: ELAN, BORIS, or a table."""

import gzip
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from inhand.core.errors import ARCHIVE_ERRORS, InputError
from inhand.core.limits import MOST_CODING_BYTES, MOST_XML_DEPTH, check_bytes, parse_json
from inhand.core.spans import union
from inhand.core.tables import check_commas, folded, open_table, seconds, unguarded
from inhand.core.timeline import Change, Timeline
from inhand.core.types import WINDOW_TIER, Bout, Hand, Span

SIDE_WORDS = {
    **dict.fromkeys(("left", "l", "lh", "lefthand"), (Hand.LEFT,)),
    **dict.fromkeys(("right", "r", "rh", "righthand"), (Hand.RIGHT,)),
    **dict.fromkeys(("both", "bimanual", "bothhands"), tuple(Hand)),
}
NOT_HOLDING = {"empty", "none", "nothing", "no object", "unseen", "out of view", "not visible"}
NOT_CODED = {"unsure", "uncodable", "unobserved"}
HOLD_WORDS = {"hold", "holds", "holding", "held", "grasp", "hand", "hands", "object", "objects"}

_UNITS = r"(?P<ms>ms|msec|milliseconds)|s|secs?|seconds|[hm:]*ss[.\w]*"
_UNIT = rf"(?:[ _]?time)?(?:[ _-]*[(\[]?(?:in )?(?:{_UNITS})[)\]]?)?"
START = re.compile(rf"(?:start|onset|begin|from){_UNIT}")
END = re.compile(rf"(?:end|offset|stop|to){_UNIT}")
DURATION = re.compile(rf"duration{_UNIT}")
HAND_COLUMNS = ("hand", "side", "tier", "subject")
OBJECT_COLUMNS = (
    "object",
    "name",
    "item",
    "label",
    "annotation",
    "modifier #1",
    "modifiers",
    "modifier",
)
RECORDING_COLUMNS = ("recording", "video", "file", "observation id")

Entry = tuple[str, str, Span]
"""What tells the hand, the object's name, and when."""


@dataclass(frozen=True)
class Coding:
    bouts: list[Bout]
    windows: list[Span]
    """The time that was coded, if the file says."""
    unsure: dict[Hand, list[Span]]
    on_video_clock: bool
    """Whether that is certain."""


def read_coding(path: Path, recordings: Iterable[str] = ()) -> Coding:
    """In a file that covers several recordings, the one with a name in `recordings`."""
    if not path.is_file():
        raise InputError(f"{path}: no such file or result folder")
    check_bytes(path, path.stat().st_size, MOST_CODING_BYTES)
    names, suffix = set(map(folded, recordings)), path.name.lower().removesuffix(".gz")
    if suffix.endswith(".eaf"):
        return _coding(path, list(_elan(path)), True)
    if suffix.endswith(".boris"):
        return _coding(path, list(_boris(path, names)), True)
    entries = _table(path, names)
    # Only a blind sample has windows, and those are on the video's clock.
    return _coding(path, entries, any(_is_window(who) for who, _, _ in entries))


def _coding(path: Path, entries: list[Entry], on_video_clock: bool) -> Coding:
    bouts, windows = [], []
    unsure: dict[Hand, list[Span]] = {hand: [] for hand in Hand}
    for who, name, span in sorted(entries, key=lambda entry: (entry[2], entry[1])):
        if not all(map(math.isfinite, span)):
            raise InputError(f"{path}: {who} has a time that is not a number")
        if _is_window(who):
            windows.append(span)
        for hand in _hands(who):
            if folded(name) in NOT_CODED:
                unsure[hand].append(span)
            elif folded(name) not in NOT_HOLDING and span.end_s > span.start_s:
                bouts.append(Bout(hand, " ".join(name.split()), *span))
    # Of two things in one hand at once, the later one counts.
    timeline = Timeline()
    timeline.apply(Change(added=bouts))
    return Coding(
        timeline.bouts, windows, {hand: union(unsure[hand]) for hand in Hand}, on_video_clock
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


def _hands(text: str) -> list[Hand]:
    said = {hand for word in _words(text) for hand in SIDE_WORDS.get(word, ())}
    return [hand for hand in Hand if hand in said]


def _is_window(text: str) -> bool:
    return folded(text) == WINDOW_TIER


def _elan(path: Path) -> Iterator[Entry]:
    try:
        root = _read_xml(path)
        origin_ms = int(
            next((media.get("TIME_ORIGIN", 0) for media in root.iter("MEDIA_DESCRIPTOR")), 0)
        )
        slots = {
            slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")
        }
        tiers = {
            tier.attrib["TIER_ID"]: tier for tier in root.iter("TIER") if not tier.get("PARENT_REF")
        }
        for title in [*filter(_is_window, tiers), *_hand_tiers(path, list(tiers))]:
            for annotation in tiers[title].iter("ALIGNABLE_ANNOTATION"):
                times = [slots[annotation.attrib[f"TIME_SLOT_REF{edge}"]] for edge in (1, 2)]
                if None in times:
                    raise InputError(f"{path}: an annotation on the tier {title} has no time")
                span = Span(*((int(time_ms or 0) + origin_ms) / 1000 for time_ms in times))
                yield title, annotation.findtext("ANNOTATION_VALUE") or "", span
    except (ElementTree.ParseError, LookupError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: not a readable ELAN file ({error})") from error


def _read_xml(path: Path) -> ElementTree.Element:
    depth = 0
    with path.open("rb") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MOST_XML_DEPTH:
                raise InputError(f"{path}: nested too deeply")
            root = element
    return root


def _hand_tiers(path: Path, titles: list[str]) -> list[str]:
    """One for each side. "left hand" wins over "left gaze"."""
    by_sides: dict[tuple[Hand, ...], list[str]] = {}
    for title in filter(_hands, titles):
        by_sides.setdefault(tuple(_hands(title)), []).append(title)
    if not by_sides:
        raise InputError(f"{path}: no tier has left or right in its name")
    chosen = []
    for rivals in by_sides.values():
        plain = [title for title in rivals if set(_words(title)) <= {*SIDE_WORDS, *HOLD_WORDS}]
        if len(left := plain or rivals) > 1:
            raise InputError(f"{path}: both {left[0]} and {left[1]} could be the hand's tier")
        chosen += left
    return chosen


def _boris(path: Path, recordings: set[str]) -> Iterator[Entry]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MOST_CODING_BYTES + 1)
        check_bytes(path, len(content), MOST_CODING_BYTES)
        project = parse_json(path, content)
        states = {
            str(behaviour["code"])
            for behaviour in project["behaviors_conf"].values()
            if behaviour["type"].startswith("State")
        }
        named = {
            title: [title, *observation.get("file", {}).get("1", [])]
            for title, observation in project["observations"].items()
        }
        observation = project["observations"][_choose(path, named, recordings)]
        if float(observation.get("time offset", 0)):
            raise InputError(f"{path}: the observation has a time offset; set it to 0 in BORIS")
        opened: dict[tuple[str, str, str], float] = {}
        events = sorted(observation["events"], key=lambda event: float(event[0]))
        pairs = []
        for time_s, subject, code, modifier, *_ in (
            event for event in events if event[2] in states
        ):
            if (key := (str(subject), code, str(modifier))) in opened:
                pairs.append((*key, Span(opened.pop(key), float(time_s))))
            else:
                opened[key] = float(time_s)
    except (*ARCHIVE_ERRORS, IndexError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: not a readable BORIS project") from error
    for (subject, code, _), start_s in opened.items():
        raise InputError(f"{path}: {subject} {code} starts at {start_s:g} s and never stops")
    # With a behaviour called "hold", the others (look, talk) are no holds.
    holds = {code for code in states if HOLD_WORDS.intersection(_words(code))} or states
    entries = [_boris_entry(*pair) for pair in pairs if pair[1] in holds or _is_window(pair[1])]
    if pairs and not any(_hands(who) or _is_window(who) for who, _, _ in entries):
        raise InputError(f"{path}: no subject, behaviour or modifier says left or right")
    yield from entries


def _boris_entry(subject: str, code: str, modifier: str, span: Span) -> Entry:
    if _is_window(code):
        return code, "", span
    modifiers = [part for part in modifier.split("|") if part not in ("", "None")]
    sides = [
        part for part in modifiers if _hands(part) and set(_words(part)) <= {*SIDE_WORDS, "hand"}
    ]
    who = next(filter(_hands, [subject, code, *sides]), "")
    rest = " ".join(word for word in _words(code) if word not in {*SIDE_WORDS, *HOLD_WORDS})
    return who, next((part for part in modifiers if part not in sides), rest), span


def _table(path: Path, recordings: set[str]) -> list[Entry]:
    with open_table(path, ["start"], START) as table:

        def time_column(pattern: re.Pattern[str]) -> tuple[str, Callable[[str], float]] | None:
            found = next(filter(None, map(pattern.fullmatch, table.header)), None)
            return found and (found[0], _milliseconds if found["ms"] else seconds)

        start, end, duration = map(time_column, (START, END, DURATION))
        hand, thing, recording = (
            next((name for name in names if name in table.header), "")
            for names in (HAND_COLUMNS, OBJECT_COLUMNS, RECORDING_COLUMNS)
        )
        if not (start and hand and (last := end or duration)):
            raise InputError(f"{path}: a coding needs the columns hand, start and end")
        by_recording: dict[str, list[Entry]] = {}
        times = []
        for row in table.rows:
            times += [row[start[0]], row[last[0]]]
            start_s, last_s = (read(row[column]) for column, read in (start, last))
            span = Span(start_s, last_s if end else start_s + last_s)
            if span.end_s < span.start_s:
                raise ValueError("this bout ends before it starts")
            if not (_hands(row[hand]) or _is_window(row[hand])):
                raise ValueError(f"the hand is {row[hand]!r}, and must be left, right or both")
            entry = (row[hand], unguarded(row.get(thing, "").strip()) if thing else "", span)
            title = row[recording].strip() if recording else ""
            # A name that is typed once stands for the rows below it.
            by_recording.setdefault(title or next(reversed(by_recording), ""), []).append(entry)
    check_commas(path, times)
    if not by_recording:
        return []
    return by_recording[_choose(path, {title: [title] for title in by_recording}, recordings)]


def _milliseconds(cell: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell.strip()):
        raise ValueError(f"{cell!r} could be thousands or a fraction; write whole milliseconds")
    return seconds(cell) / (1 if ":" in cell else 1000)


def _choose(path: Path, named: dict[str, list[str]], recordings: set[str]) -> str:
    fitting = [
        title
        for title, names in named.items()
        if any(recordings & {folded(name), folded(PureWindowsPath(name).stem)} for name in names)
    ]
    if len(found := fitting or list(named)) != 1:
        raise InputError(f"{path}: holds {len(found)} recordings, and not just one of this name")
    return found[0]
