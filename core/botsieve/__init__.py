"""Find bot clicks and location crawlers in your own logs, and record what you decide.

The names here are the public ones. Each is loaded on first use, so that commands start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from botsieve.errors import BotsieveError as BotsieveError
    from botsieve.exports.export import export as export
    from botsieve.exports.export import export_frame as export_frame
    from botsieve.exports.registry import EXPORTS as EXPORTS
    from botsieve.exports.store_match import export_match as export_match
    from botsieve.exports.store_match import match_store_list as match_store_list
    from botsieve.ingest.load import import_clicks as import_clicks
    from botsieve.ingest.load import import_files as import_files
    from botsieve.ingest.load import import_requests as import_requests
    from botsieve.ingest.load import read_files as read_files
    from botsieve.ingest.options import ImportOptions as ImportOptions
    from botsieve.ingest.shapes.commonest import choose_shapes as choose_shapes
    from botsieve.ingest.shapes.commonest import commonest_shapes as commonest_shapes
    from botsieve.ingest.shapes.recount import preview_recount as preview_recount
    from botsieve.ingest.shapes.recount import recount as recount
    from botsieve.models.clicks.explaining import explain_clicks as explain_clicks
    from botsieve.models.clicks.training import train_clicks as train_clicks
    from botsieve.models.registry import STARTERS as STARTERS
    from botsieve.models.registry import read_model as read_model
    from botsieve.models.users.explaining import explain_user as explain_user
    from botsieve.models.users.scoring import score_requests as score_requests
    from botsieve.models.users.training import train_users as train_users
    from botsieve.notebook import close_month as close_month
    from botsieve.notebook import find_clicks as find_clicks
    from botsieve.notebook import trail as trail
    from botsieve.notebook import user_queue as user_queue
    from botsieve.orders.importing import import_orders as import_orders
    from botsieve.querying import sql as sql
    from botsieve.review.cases import cases as cases
    from botsieve.review.decisions import decide_clicks as decide_clicks
    from botsieve.review.decisions import decide_group as decide_group
    from botsieve.review.decisions import decide_user as decide_user
    from botsieve.review.decisions import undo as undo
    from botsieve.review.queue import queued_clicks as queued_clicks
    from botsieve.review.rule_changes import add_rule as add_rule
    from botsieve.review.rule_changes import change_rule as change_rule
    from botsieve.review.rule_changes import remove_rule as remove_rule
    from botsieve.review.user_groups import load_group as load_group
    from botsieve.review.user_groups import month_groups as month_groups
    from botsieve.review.whole_cases import decide_case as decide_case
    from botsieve.scoring import score_month as score_month
    from botsieve.simulate.clicks import simulate_clicks as simulate_clicks
    from botsieve.simulate.world import World as World
    from botsieve.workspace import Workspace as Workspace

_HOMES = {
    "BotsieveError": "errors",
    "Workspace": "workspace",
    "import_clicks": "ingest.load",
    "import_requests": "ingest.load",
    "import_orders": "orders.importing",
    "import_files": "ingest.load",
    "read_files": "ingest.load",
    "ImportOptions": "ingest.options",
    "commonest_shapes": "ingest.shapes.commonest",
    "choose_shapes": "ingest.shapes.commonest",
    "preview_recount": "ingest.shapes.recount",
    "recount": "ingest.shapes.recount",
    "train_clicks": "models.clicks.training",
    "train_users": "models.users.training",
    "score_month": "scoring",
    "cases": "review.cases",
    "queued_clicks": "review.queue",
    "explain_clicks": "models.clicks.explaining",
    "explain_user": "models.users.explaining",
    "decide_clicks": "review.decisions",
    "decide_user": "review.decisions",
    "month_groups": "review.user_groups",
    "load_group": "review.user_groups",
    "decide_group": "review.decisions",
    "undo": "review.decisions",
    "add_rule": "review.rule_changes",
    "change_rule": "review.rule_changes",
    "remove_rule": "review.rule_changes",
    "decide_case": "review.whole_cases",
    "find_clicks": "notebook",
    "user_queue": "notebook",
    "trail": "notebook",
    "close_month": "notebook",
    "sql": "querying",
    "export_frame": "exports.export",
    "export": "exports.export",
    "match_store_list": "exports.store_match",
    "export_match": "exports.store_match",
    "EXPORTS": "exports.registry",
    "STARTERS": "models.registry",
    "read_model": "models.registry",
    "score_requests": "models.users.scoring",
    "World": "simulate.world",
    "simulate_clicks": "simulate.clicks",
}
__all__ = list(_HOMES)
__version__: str


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'botsieve' has no attribute {name!r}")
    return getattr(import_module(f"botsieve.{_HOMES[name]}"), name)
