"""Tiny trails that can be checked by eye."""

from datetime import date

import duckdb
import numpy as np
import pandas as pd

from botsieve.users.features import week_features
from botsieve.users.geometry import KM_PER_DEGREE
from botsieve.users.trail import load_trail
from botsieve.users.weeks import week_period
from builders import store

WEEK = date(2025, 11, 3)


def requests(*lines, user="anna", day=WEEK, **columns):
    """`requests("10:00 59.3 18.0", "10:05 nan nan")`. Times are UTC; Stockholm is an hour on."""
    rows = pd.DataFrame([line.split() for line in lines], columns=["time", "lat", "lon"])
    rows["time"] = pd.to_datetime(f"{day} " + rows["time"], format="mixed")
    rows["request_id"] = [f"{user}-{day}-{number}" for number in range(len(rows))]
    return rows.astype({"lat": float, "lon": float}).assign(user_id=user, **columns)


def track(lat, lon, user="anna", gap_s=5):
    times = pd.Timestamp(WEEK) + pd.to_timedelta(np.arange(len(lat)) * gap_s, "s")
    return pd.DataFrame({"time": times, "lat": lat, "lon": lon, "user_id": user})


def stored_trail(workspace, rows):
    store(workspace, "requests", rows)
    return load_trail(workspace.read(), rows["user_id"].iloc[0], WEEK)


def scores(*lines, **columns):
    """`scores("anna 2025-11-03 0.9")`. A week is flagged from 0.5."""
    rows = pd.DataFrame([line.split() for line in lines], columns=["user_id", "monday", "score"])
    rows = rows.assign(period_start=pd.to_datetime(rows.pop("monday")).dt.date, requests=10)
    rows["score"] = rows["score"].astype(float)
    return rows.assign(flagged=rows["score"] >= 0.5, **columns)


def shaped(points, user="anna", gap_s=30):
    """A track through complex points: kilometres east + 1j * north of a spot on the equator."""
    return track(np.imag(points) / KM_PER_DEGREE, 30 + np.real(points) / KM_PER_DEGREE, user, gap_s)


def lattice(side=12, spacing_km=0.5, degrees=0):
    row, column = np.divmod(np.arange(side**2), side)
    return (column + 1j * row) * spacing_km * np.exp(1j * np.radians(degrees))


def features_of(*tables, vocabulary=None):
    with duckdb.connect() as database:
        database.register("requests", pd.concat(tables, ignore_index=True))
        return week_features(database, week_period(WEEK, "UTC"), vocabulary)
