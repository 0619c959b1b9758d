"""ELAN's EAF 3.0: a tier for each hand, with child tiers for remarks and codes."""

import itertools
import mimetypes
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from inhand.core.types import WINDOW_TIER, Hand, Span
from inhand.exports.coding import Sheet, milliseconds, one_line, remarks


def write_elan(sheet: Sheet, path: Path) -> None:
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "AUTHOR": "inhand",
            "DATE": datetime.now(UTC).isoformat(timespec="seconds"),
            "FORMAT": "3.0",
            "VERSION": "3.0",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
    )
    header, order = (
        SubElement(root, "HEADER", TIME_UNITS="milliseconds"),
        SubElement(root, "TIME_ORDER"),
    )
    if not (source := sheet.analysis.source).is_dir():
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=source.as_uri(),
            RELATIVE_MEDIA_URL=quote(sheet.media if sheet.media[0] == "." else f"./{sheet.media}"),
            MIME_TYPE=mimetypes.guess_type(source)[0] or "video/*",
        )
    numbers = itertools.count(1)
    slots: list[tuple[int, str]] = []

    def annotate(tier: Element, kind: str, text: str, **links: str) -> str:
        name = f"a{next(numbers)}"
        inner = SubElement(SubElement(tier, "ANNOTATION"), kind, {"ANNOTATION_ID": name, **links})
        SubElement(inner, "ANNOTATION_VALUE").text = one_line(text)
        return name

    def aligned(title: str, entries: list[tuple[Span, str]]) -> list[str]:
        tier, names = SubElement(root, "TIER", TIER_ID=title, LINGUISTIC_TYPE_REF="bout"), []
        for span, text in entries:
            links = {}
            for edge, time_ms in enumerate(milliseconds(span), 1):
                links[f"TIME_SLOT_REF{edge}"] = slot = f"ts{len(slots) + 1}"
                slots.append((time_ms, slot))
            names.append(annotate(tier, "ALIGNABLE_ANNOTATION", text, **links))
        return names

    if sheet.windows:
        aligned(WINDOW_TIER, [(span, str(place)) for place, span in enumerate(sheet.windows, 1)])
    for hand in Hand:
        own, parent = [item for item in sheet.bouts if item.bout.hand is hand], f"{hand} hand"
        names = aligned(parent, [(item.bout.span, item.bout.object) for item in own])
        children = {f"{hand} remarks": list(map(remarks, own))} if sheet.bouts else {}
        for code in sheet.codes:
            children[f"{hand}: {one_line(code)}"] = [item.bout.codes.get(code, "") for item in own]
        for title, texts in children.items():
            tier = SubElement(
                root, "TIER", TIER_ID=title, LINGUISTIC_TYPE_REF="code", PARENT_REF=parent
            )
            for name, text in zip(names, texts, strict=True):
                if text:
                    annotate(tier, "REF_ANNOTATION", text, ANNOTATION_REF=name)

    for time_ms, slot in sorted(slots, key=lambda pair: pair[0]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time_ms))
    for name, text in {
        "lastUsedAnnotationId": str(next(numbers) - 1),
        **sheet.analysis.study.columns,
    }.items():
        SubElement(header, "PROPERTY", NAME=one_line(name)).text = one_line(text)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="bout", TIME_ALIGNABLE="true")
    tied = "Symbolic_Association"
    SubElement(
        root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="code", TIME_ALIGNABLE="false", CONSTRAINTS=tied
    )
    SubElement(root, "CONSTRAINT", STEREOTYPE=tied, DESCRIPTION="One to one with the parent")
    indent(root)
    ElementTree(root).write(path, "UTF-8", xml_declaration=True)
