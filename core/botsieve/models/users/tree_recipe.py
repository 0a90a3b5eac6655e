"""What the starter's trees and a site's own trees have in common."""

from botsieve.behaviour import signals
from botsieve.users.features import VIEWED

# What must hold on any site. It keeps the trees from learning one simulator's, or one month's,
# accidents: a more regular or more even trail is never more innocent.
_MACHINE_LIKE = (
    "jump_share",
    "far_jumps",
    "evenness",
    "rushed_share",
    "same_step_share",
    "repeated_step_share",
    "square_share",
    "dispersion",
    "lattice_fit",
    "places",
)
_HUMAN_LIKE = (
    "home_share",
    "favourite_fold",
    "same_start_share",
    "round_trip_share",
    "dwell_share",
    "still_share",
    "move_gap_fold",
    "spacing_spread",
    "density_spread",
)
MONOTONE = {
    **{track + name: 1 for track in ("", VIEWED) for name in _MACHINE_LIKE},
    **{track + name: -1 for track in ("", VIEWED) for name in _HUMAN_LIKE},
    **dict.fromkeys(("quiet_hours_share", "robots_share", "head_share", "frozen_parameter"), 1),
    **dict.fromkeys(("daily_rest_h", "referred_share"), -1),
    **dict.fromkeys(signals.FEATURES, 1),
}
