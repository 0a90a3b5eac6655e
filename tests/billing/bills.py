"""A November small enough to bill by hand, and the steps that the billing tests share."""

import csv
import io
from decimal import Decimal

import pandas as pd

from botsieve.billing.closing import close_month, prepare_closing
from botsieve.billing.rates import import_rates
from botsieve.exports.export import export
from botsieve.review.decisions import decide_clicks
from builders import clicks
from review.flagging import scored

NOVEMBER, DECEMBER = "2025-11", "2025-12"


def november(workspace):
    """Clicks a to f. a, b and d are flagged, c came in as spam, and f has no price."""
    rows = clicks(
        "10:00 192.0.2.1 007",
        "10:01 192.0.2.1 007",
        "10:02 192.0.2.2 007",
        "10:03 192.0.2.3 20",
        "10:04 192.0.2.4 20",
        "10:05 192.0.2.5 20",
        click_id=list("abcdef"),
        store_name=["Bond"] * 3 + ["Tjugo"] * 3,
        price=["0.1", "0.2", "4", "8", "16", None],
        label=pd.array([0, 0, 1, 0, None, 0]),
    )
    add_scored(workspace, rows, flagged="abd")
    return rows


def add_scored(workspace, rows, flagged=(), provisional=False):
    suspect = rows["click_id"].isin(list(flagged))
    flags = {"score": suspect * 0.8 + 0.1, "cause": suspect.map({True: "model"})}
    scored(workspace, rows.assign(**flags, model_id="m1", provisional=provisional))


def decide(workspace, ids, verdict="spam", reason="Bot", **options):
    chosen = workspace.read().frame(
        "SELECT click_id, time FROM clicks WHERE click_id IN $ids", ids=list(ids)
    )
    return decide_clicks(workspace, chosen, verdict, reason, **options).decision_id


def close(workspace, month=NOVEMBER):
    return close_month(workspace, prepare_closing(workspace, month))


def set_rates(workspace, text, **options):
    file = workspace.path.parent / "rates.csv"
    file.write_text(text, encoding="utf-8")
    return import_rates(workspace, file, **options)


def exported(workspace, what, month=NOVEMBER, suffix=".csv", **options):
    file = workspace.path.parent / f"{what}{suffix}"
    export(workspace, what, file, month, **options)
    return file


def table(workspace, what, month=NOVEMBER, **options):
    text = exported(workspace, what, month, **options).read_bytes().decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))


def total(rows, column):
    return sum(Decimal(row[column] or 0) for row in rows)
