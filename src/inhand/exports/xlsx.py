"""A workbook with the bouts and the summary, or with a blind sample to fill in."""

from pathlib import Path

import xlsxwriter

from inhand.core.types import WINDOW_TIER
from inhand.exports.coding import Sheet, one_line
from inhand.outputs.tables import BOUT_COLUMNS, Rows, bouts_table, summary_table


def write_xlsx(sheet: Sheet, path: Path) -> None:
    if sheet.windows:
        rows = [
            {
                "hand": WINDOW_TIER,
                "object": str(place),
                "start_s": span.start_s,
                "end_s": span.end_s,
            }
            for place, span in enumerate(sheet.windows, 1)
        ]
        tables = {"coding": Rows(BOUT_COLUMNS[:4], rows)}  # type: ignore[arg-type]
    else:
        tables = {"bouts": bouts_table(sheet.analysis), "summary": summary_table(sheet.analysis)}
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        bold, decimals = book.add_format({"bold": True}), book.add_format({"num_format": "0.000"})
        for title, table in tables.items():
            page = book.add_worksheet(title)
            page.freeze_panes(1, 0)
            for column, name in enumerate(table.columns):
                page.set_column(column, column, 22 if name == "object" else max(10, len(name) + 2))
            for row, cells in enumerate(table.cells()):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):  # never `write`, which would make formulas and links
                        page.write_string(row, column, one_line(cell), None if row else bold)
                    elif cell is not None:
                        page.write_number(
                            row, column, cell, decimals if isinstance(cell, float) else None
                        )
