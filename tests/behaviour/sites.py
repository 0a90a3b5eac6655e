"""Small access logs whose people and bots can be told by eye."""

from datetime import datetime, timedelta

import numpy as np

import botsieve
from botsieve.scoring import queue_clicks

MONTH = "2025-11"
SITE, SEARCH = "https://shop.example", "https://www.google.com/"


def chrome(version, system="Windows NT 10.0; Win64; x64"):
    return (
        f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{version}.0.0.0 Safari/537.36"
    )


def line(ip, second, url, *, agent=None, referrer="-", status=200, method="GET"):
    time = datetime(2025, 11, 10, 8) + timedelta(seconds=int(second))
    return (
        f'{ip} - - [{time:%d/%b/%Y:%H:%M:%S} +0000] "{method} {url} HTTP/1.1" {status} 900 '
        f'"{referrer}" "{chrome(139) if agent is None else agent}"\n'
    )


def visit(ip, start, pages, *, referrer=SEARCH, assets=True, links=True, agent=None, seed=0):
    """Pages at a person's uneven pace."""
    lines, rng = [], np.random.default_rng(seed)
    for page in pages:
        lines.append(line(ip, start, page, referrer=referrer, agent=agent))
        for file in ("/app.css", f"{page}.jpg") if assets else ():
            lines.append(line(ip, start + 1, file, referrer=SITE + page, agent=agent))
        referrer, start = SITE + page if links else referrer, start + rng.integers(5, 200)
    return lines


def home(number):
    """Addresses of Telia's and Deutsche Telekom's homes, each in a /24 of its own."""
    network = ("78.66", "78.67", "79.200", "79.201")[number % 4]
    return f"{network}.{number // 4 % 256}.{number // 1024 + 9}"


def people(count=120, *, assets=True):
    """A third come by a bookmark, and a sixth of the others have a warm cache."""
    rng = np.random.default_rng(1)
    return [
        each
        for n in range(count)
        for each in visit(
            home(n),
            n * 300,
            [f"/product/{id}" for id in rng.choice(np.arange(100, 900, 10), n % 4 + 1, False)],
            referrer="-" if n % 3 == 0 else SEARCH,
            assets=assets and n % 9 != 1,
            agent=chrome(135 + n % 5),
            seed=n,
        )
    ]


def fleet(count, agents, **how):
    """One page each, spread over the people's hours."""
    return [
        line(home(200 + n), n * 36_000 // count, f"/product/{1001 + 7 * n}", agent=agents(n), **how)
        for n in range(count)
    ]


def imported(workspace, lines, name="access.log"):
    (file := workspace.path.with_name(name)).write_text("".join(lines), encoding="utf-8")
    botsieve.import_clicks(workspace, file)
    return workspace


def queue_of(workspace, lines):
    queue_clicks(imported(workspace, lines))
    return botsieve.queued_clicks(workspace, MONTH)
