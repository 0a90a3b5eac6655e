"""The folder that holds a team's logs, scores, models and decisions."""

from botsieve.workspace.access.people import AccessSettings
from botsieve.workspace.folder import Workspace
from botsieve.workspace.period import Period
from botsieve.workspace.settings import Section, SiteSettings
from botsieve.workspace.snapshot import Snapshot
from botsieve.workspace.storage.parts import Part
from botsieve.workspace.transaction import Transaction

__all__ = [
    "AccessSettings",
    "Part",
    "Period",
    "Section",
    "SiteSettings",
    "Snapshot",
    "Transaction",
    "Workspace",
]
