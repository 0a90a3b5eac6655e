"""An access log as a table that can be changed and written again, without Botsieve's own reader."""

import gzip
import re
from pathlib import Path

import crawleruseragents
import pandas as pd

TIME_FORMAT = "%d/%b/%Y:%H:%M:%S %z"

_QUOTED = r'(?:[^"\\]|\\.)*'
_COMBINED = (
    rf'^(?P<ip>\S+) \S+ \S+ \[(?P<stamp>[^\]]+)\] "(?P<request>{_QUOTED})" (?P<status>\d+) '
    rf'(?P<size>\S+) "(?P<referrer>{_QUOTED})" "(?P<agent>{_QUOTED})"'
)
_CODE = r"\.(?:css|js)$"
_FILES = r"\.(?:css|js|png|jpe?g|gif|svg|webp|ico|woff2?|ttf|eot)$|^/(?:static|images?)/"


def read_lines(path: Path) -> pd.DataFrame:
    """The lines in combined format, with `time`, `path`, `is_file`, `is_code` and `declared`."""
    with gzip.open(path, "rt", errors="replace") if path.suffix == ".gz" else path.open() as text:
        lines = pd.Series(list(text), dtype=object).str.extract(_COMBINED).dropna()
    paths = lines["request"].str.extract(r"^\S+ ([^?\s]*)")[0].fillna("")
    patterns = (each["pattern"] for each in crawleruseragents.CRAWLER_USER_AGENTS_DATA)
    names = [re.compile(pattern) for pattern in patterns]
    crawlers = [a for a in lines["agent"].unique() if any(name.search(a) for name in names)]
    return lines.assign(
        time=pd.to_datetime(lines["stamp"], format=TIME_FORMAT, utc=True),
        path=paths,
        is_file=paths.str.contains(_FILES, case=False),
        is_code=paths.str.contains(_CODE, case=False),
        declared=lines["agent"].isin(crawlers),
    )


def write_lines(lines: pd.DataFrame, path: Path) -> Path:
    path.write_text(
        "".join(
            f'{line.ip} - - [{line.stamp}] "{line.request}" {line.status} {line.size} '
            f'"{line.referrer}" "{line.agent}"\n'
            for line in lines.sort_values("time", kind="stable").itertuples()
        ),
        encoding="utf-8",
    )
    return path
