"""Invented names for stores, products and networks."""

from itertools import product

from numpy.random import Generator

CATEGORIES = {
    "Datorer": ("Bärbara datorer", "Bildskärmar", "Grafikkort", "Hårddiskar", "Tangentbord"),
    "Ljud & bild": ("Hörlurar", "TV", "Högtalare", "Projektorer", "Kameror"),
    "Telefoni": ("Mobiltelefoner", "Smartklockor", "Surfplattor", "Laddare", "Mobilskal"),
    "Hem & hushåll": ("Dammsugare", "Kaffebryggare", "Tvättmaskiner", "Kylskåp", "Stekpannor"),
    "Spel & leksaker": ("Spelkonsoler", "Byggsatser", "Brädspel", "Handkontroller", "Pussel"),
    "Sport & fritid": ("Löparskor", "Cyklar", "Tält", "Skidor", "Ryggsäckar"),
    "Skönhet & hälsa": ("Parfym", "Eltandborstar", "Hårfönar", "Rakapparater", "Hudvård"),
    "Bygg & trädgård": ("Skruvdragare", "Gräsklippare", "Grillar", "Högtryckstvättar", "Sågar"),
}

_SWEDISH = (
    "Björk Gran Lönn Ek Rönn Ljung Tall Asp Hägg Säl Räv Älg Örn Mås Lärk Trast Ugg Bäver "
    "Fjäll Skär Älv Myr Häll Å Snö Dimm Norr Söder Väster Öster"
)
_PLACES = "vik dal näs berga holm backa lunda hamra torp sjö"
_SHOPS = "Handel Butiken Varuhus Direkt Lagret Boden Outlet Fynd"
_NEUTRAL = "Alv Bren Cald Dorv Elm Farn Grel Hux Ist Jorv Kelv Lum Merr Norv Orl Pell Quin Rask Tev"
_ENDINGS = "ara ento ion ix ora una exa iva ane ello yra osk"
_SERIES = "Pro Air Max Mini Plus Neo Go Ultra"


def _joined(rng: Generator, count: int, *parts: list[str]) -> list[str]:
    """Return distinct names. They are numbered once the combinations run out."""
    names = ["".join(pieces) for pieces in product(*parts)]
    rng.shuffle(names)
    laps = (divmod(position, len(names)) for position in range(count))
    return [f"{names[place]} {lap + 1}" if lap else names[place] for lap, place in laps]


def store_names(rng: Generator, count: int) -> list[str]:
    """Return distinct names such as "Björkvik Handel"."""
    return _joined(rng, count, _SWEDISH.split(), _PLACES.split(), [" "], _SHOPS.split())


def company_names(rng: Generator, count: int) -> list[str]:
    """Return distinct names of no particular country, such as "Kelvora"."""
    return _joined(rng, count, _NEUTRAL.split(), ["", "ar", "en", "ol"], _ENDINGS.split())


def product_names(rng: Generator, count: int) -> list[str]:
    """Return distinct names such as "Rävnäs Pro 40"."""
    brands = _joined(rng, 20, _SWEDISH.split(), _PLACES.split()) + company_names(rng, 40)
    models = [f" {number}0" for number in range(1, count // 400 + 9)]
    return _joined(rng, count, brands, [" "], _SERIES.split(), models)
