"""Tiny files' content, and the cells of what was read from them."""

import io

import xlsxwriter

BROWSER = "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0"


def csv(*lines):
    return "".join(f"{line}\n" for line in lines)


def combined(
    ip="192.0.2.7",
    second=0,
    request="GET /a HTTP/1.1",
    agent=BROWSER,
    tail="",
    status=200,
    referrer="-",
):
    time = f"03/Nov/2025:10:00:{second:02} +0100"
    return f'{ip} - - [{time}] "{request}" {status} 512 "{referrer}" "{agent}"{tail}\n'


def workbook(**sheets):
    content = io.BytesIO()
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "strings_to_formulas": False}
    with xlsxwriter.Workbook(content, options | {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def cells(reading, *names):
    """One column as a list, or several as a list of tuples. Times are UTC, as text."""
    columns = [
        [str(value) if name == "time" else value for value in reading.rows[name].to_pylist()]
        for name in names
    ]
    return columns[0] if len(names) == 1 else list(zip(*columns, strict=True))


def rejections(reading):
    return [(row["line"], row["cause"]) for row in reading.rejected.to_pylist()]
