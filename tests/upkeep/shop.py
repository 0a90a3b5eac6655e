"""A simulated shop of a few hundred rows, whose logs pass the real importer and scorer.

One visitor, BOT at BOT_IP, is in every table that can name anyone.
"""

import random
from datetime import date, datetime, timedelta

import pandas as pd

from botsieve.billing.closing import close_month, prepare_closing
from botsieve.billing.rates import import_rates
from botsieve.ingest.load import import_clicks, import_requests
from botsieve.review.list_changes import add_entry
from botsieve.review.sources import decide_source
from botsieve.scoring import score_month

BOT, BOT_IP = "zq-trawler@example.org", "203.0.113.7"
OCTOBER, NOVEMBER = "2025-10", "2025-11"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


def shopper(number):
    """The user id and the address. 203.0.113.70 begins like the bot's."""
    return f"shopper-{number}", f"203.0.113.{70 + number}"


def click_log(month, *, seed=0):
    draw, start = random.Random(f"{month} {seed}"), datetime.fromisoformat(f"{month}-02")
    rows = [
        (start + timedelta(seconds=draw.randrange(26 * 86400)), *shopper(n % 40), BROWSER, 0)
        for n in range(240)
    ]
    for day in range(0, 26, 3):
        burst = start + timedelta(days=day, hours=2, minutes=seed)
        rows += [(burst + timedelta(seconds=4 * n), BOT, BOT_IP, "curl/8.5", 1) for n in range(12)]
    log = pd.DataFrame(sorted(rows), columns=["time", "user_id", "ip", "user_agent", "label"])
    stores = [1 if spam else draw.randint(1, 4) for spam in log["label"]]
    return log.assign(
        click_id=[f"{month}-{seed}-{n}" for n in range(len(log))],
        store_id=stores,
        product_id=[draw.randint(1, 30) for _ in stores],
        price=[None if store == 4 else 0.5 * store for store in stores],
        simulated=True,
    )


def request_log():
    draw, start = random.Random(0), datetime(2025, 10, 27, 8)
    rows = [
        (start + timedelta(minutes=draw.randrange(13 * 1440)), *shopper(n % 8), "/near", 59.3)
        for n in range(120)
    ]
    rows += [
        (
            start + timedelta(hours=3 * n),
            BOT,
            BOT_IP,
            "/near?uid=zq-trawler%40example.org",
            57 + n / 50,
        )
        for n in range(100)
    ]
    rows.append((start, *shopper(1), f"/people/{BOT}?from={BOT_IP}", 59.3))
    log = pd.DataFrame(sorted(rows), columns=["time", "user_id", "ip", "url", "lat"])
    return log.assign(lon=18.06, simulated=True)


def saved(log, file):
    log.to_csv(file, index=False)
    return file


def import_logs(workspace, folder):
    """October has been reviewed, and November has not. Two rows cannot be read."""
    november = click_log(NOVEMBER).assign(label=None)
    unreadable = november[:2].assign(time="soon", user_id=None, ip=["3405803783", "198.51.100.1"])
    clicks = pd.concat([click_log(OCTOBER), november, unreadable])
    import_clicks(workspace, [saved(clicks, folder / "clicks.csv")])
    import_requests(workspace, [saved(request_log(), folder / "requests.csv")])


def review(workspace, folder):
    """Score, decide, list, price, close November, and then change one's mind about a shopper."""
    score_month(workspace)
    (folder / "rates.csv").write_text("store_id,valid_from,rate\n4,2025-01-01,1.25\n")
    import_rates(workspace, folder / "rates.csv")
    for source, reason in (
        ({"ip": BOT_IP}, f"{BOT_IP} is a script."),
        ({"user_id": BOT}, "Sweeps"),
    ):
        decide_source(workspace, NOVEMBER, "spam", reason, everything=True, **source)
    decide_source(workspace, NOVEMBER, "ham", f"Not {BOT}", user_id="shopper-1", everything=True)
    add_entry(workspace, "deny", "address", BOT_IP, "Script")
    add_entry(workspace, "allow", "user", "shopper-2", f"Reported {BOT}", expires=date(2030, 1, 1))
    close_month(workspace, prepare_closing(workspace, NOVEMBER))
    decide_source(workspace, NOVEMBER, "spam", "Late", ip=shopper(3)[1], everything=True)
