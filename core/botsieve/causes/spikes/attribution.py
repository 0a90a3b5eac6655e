"""Name the visits that account for a rise."""

from dataclasses import replace

import numpy as np
import pandas as pd

from botsieve.causes.spikes.gathering import Flags, Floats, Standing
from botsieve.causes.spikes.judging import too_few
from botsieve.causes.spikes.lenses import Test, anyone, comparing, standing
from botsieve.causes.spikes.mixture import Aspect, attack_chances
from botsieve.causes.spikes.scan import Window
from botsieve.causes.spikes.scene import Scene
from botsieve.causes.spikes.surges import Surge
from botsieve.causes.spikes.visits import between

_EXAMPLES = 10_000
_MOST_ROUNDS = 4
_LEAST_ROOM, _MOST_ROOM = 2, 12
"""The limits to an attack's size, in times the excess that gave it away."""


def attribute(scene: Scene, surge: Surge, taken: Flags) -> Floats:
    """Each of the store's visits' chance of belonging to the rise, apart from those `taken`.

    A lens may have seen only the rise's peak, so the stretch grows while the rise fills it.
    """
    visits, window = scene.visits, surge.window
    hours = visits["hour"].to_numpy()
    chances = np.where(
        surge.covers(visits) & surge.lens.hit(visits), 1 - window.expected / window.hits, 0
    )
    suspect = standing(*_suspect_standings(scene, surge))
    for _ in range(_MOST_ROUNDS):
        chances = _chances(scene, surge, window, suspect, taken, chances * surge.accuses(visits))
        sure = hours[(chances > 0.8) & surge.accuses(visits)]
        inside = int(((sure >= window.start) & (sure < window.end)).sum())
        if len(sure) - inside < max(4, inside / 10):
            break
        start, end = np.quantile(sure, [0.02, 0.98]).astype(int)
        window = replace(window, start=min(start, window.start), end=max(end + 1, window.end))
    return chances


def _chances(
    scene: Scene,
    surge: Surge,
    window: Window,
    suspect: Test,
    taken: Flags,
    first_guess: Floats,
) -> Floats:
    visits = scene.visits
    margin_h = 2 + (window.end - window.start) // 3
    start, end = window.start - margin_h, window.end + margin_h
    near, is_suspect = between(visits, start, end) & ~taken, suspect(visits)
    rows, control = near & is_suspect, visits[near & ~is_suspect]
    suspects = visits[rows]
    ordinary = _ordinary_visits(scene, window, suspect, len(control), start, end)
    surplus = len(suspects) - ordinary + 2 * np.sqrt(ordinary)
    excess = surge.window.hits - surge.window.expected
    chances = np.zeros(len(visits))
    chances[rows] = attack_chances(
        [
            _when(scene, window, suspects, control, start, end),
            _what(suspects, control, _thinned(visits, ~near & (scene.calm | ~is_suspect))),
            *_who(scene, suspect, suspects, start, end),
        ],
        suspects["address"].to_numpy(),
        ordinary,
        np.clip(surplus, _LEAST_ROOM * excess, _MOST_ROOM * excess),
        np.maximum(first_guess[rows], 0.01),
    )
    return chances


def _suspect_standings(scene: Scene, surge: Surge) -> list[Standing]:
    """The lens's suspects, and visitors of better standing who have also outgrown the comparers.

    A proxy network runs on people's devices, so some of its addresses are known to the site.
    """
    inside = scene.visits[surge.covers(scene.visits)]
    compared = int(comparing(inside).sum())
    kinds = list(surge.lens.suspects)
    for kind in {Standing.REGULAR, Standing.KNOWN_ADDRESS} - set(kinds):
        whole = standing(Standing.REGULAR_COMPARING, Standing.NEWCOMER_COMPARING, kind)
        usual = scene.usual_share(comparing, whole, surge.window.start, surge.window.end)
        if too_few(compared, int(whole(inside).sum()), usual):
            kinds.append(kind)
    return kinds


def _ordinary_visits(
    scene: Scene, window: Window, suspect: Test, control: int, start: int, end: int
) -> float:
    """How many suspects are people: told by the other visitors, or lacking those by the norm."""
    share = scene.usual_share(suspect, anyone, start, end)
    outside = ~between(scene.visits, window.start, window.end)
    rate = outside.sum() / (scene.site.sum() - scene.bustle(window.start, window.end) + 1e-9)
    norm = max(rate * scene.bustle(start, end), control, 1)
    return float(share * (control + 2) / (1 - share + 2 / norm))


def _when(
    scene: Scene,
    window: Window,
    suspects: pd.DataFrame,
    control: pd.DataFrame,
    start: int,
    end: int,
) -> Aspect:
    """People follow the site's hours, and the store's own ups and downs as its control shows."""
    hours = np.arange(max(start, 0), min(end, len(scene.site)))
    seen = np.bincount(control["hour"] - hours[0], minlength=len(hours))
    due = scene.site[hours] + 1e-3
    due = due * max(len(control), 1) / due.sum()
    for width_h, prior in ((24, 10), (3, 20)):
        block = hours // width_h - hours[0] // width_h
        due = due * ((np.bincount(block, seen) + prior) / (np.bincount(block, due) + prior))[block]

    def groups(hour: np.ndarray) -> pd.DataFrame:
        side = np.digitize(hour, [window.start, window.end])
        return pd.DataFrame({"side": side, "day": hour // 24, "clock": hour % 24, "hour": hour})

    return Aspect(groups(suspects["hour"].to_numpy()), groups(hours), due, sampled=False)


def _what(suspects: pd.DataFrame, control: pd.DataFrame, earlier: pd.DataFrame) -> Aspect:
    """People want what the store's other visitors want, at the time more than at other times."""
    control = _thinned(control, anyone(control))
    people = pd.concat([control, earlier])
    fading = min(1.0, (200 + len(control) / 3) / max(len(earlier), 1))
    weights = np.r_[np.ones(len(control)), np.full(len(earlier), fading)]
    fans = people.drop_duplicates(["product", "visitor"])["product"].value_counts()

    def groups(visits: pd.DataFrame, own: int) -> pd.DataFrame:
        others = fans.reindex(visits["product"], fill_value=0).to_numpy() - own
        popularity = np.log2(1 + others).astype(int)
        return visits[["category"]].assign(popularity=popularity, product=visits["product"])

    return Aspect(groups(suspects, 0), groups(people, 1), weights)


def _who(scene: Scene, suspect: Test, suspects: pd.DataFrame, start: int, end: int) -> list[Aspect]:
    """People of the suspects' standing: the store's own, and the site's nearest in time."""
    calm, middle = scene.calm & ~between(scene.visits, start, end), (start + end) // 2
    own = _nearest(scene.visits, calm & suspect(scene.visits), middle)
    site = _nearest(scene.others, suspect(scene.others), middle)
    people = pd.concat([own, site])
    own_weight = len(own) / (len(own) + 1_000)
    weights = np.r_[
        np.full(len(own), own_weight / max(len(own), 1)),
        np.full(len(site), (1 - own_weight) / max(len(site), 1)),
    ]

    def habit(visits: pd.DataFrame) -> pd.DataFrame:
        days, clicks = np.digitize(visits["days"], [2, 3, 5]), visits["clicks"].to_numpy()
        return visits[["standing", "signed_in"]].assign(
            returning=days * 2 + visits["varied"],
            busy=np.digitize(clicks, [2, 3, 5, 9]) * 2 + (days > 0),
        )

    columns = (["hosting", "country", "network"], ["agent"])
    return [
        Aspect(habit(suspects), habit(people), weights),
        *(Aspect(suspects[names], people[names], weights) for names in columns),
    ]


def _thinned(visits: pd.DataFrame, chosen: Flags) -> pd.DataFrame:
    rows = np.flatnonzero(chosen)
    return visits.iloc[rows[:: 1 + len(rows) // _EXAMPLES]]


def _nearest(visits: pd.DataFrame, chosen: Flags, hour: int) -> pd.DataFrame:
    rows = np.flatnonzero(chosen)
    distance = np.abs(visits["hour"].to_numpy()[rows] - np.int16(hour))
    return visits.iloc[rows[np.argsort(distance, kind="stable")[:_EXAMPLES]]]
