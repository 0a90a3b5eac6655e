"""AANet: a network that reads a user's week as a sequence (Xia et al., CIKM 2021).

PyTorch is optional. Only `batches`, `network`, `descent`, `stages`, `curriculum` and `attribution`
need it, and `training`, `stored` and `reading` reach those only after `require_torch`.
"""

from importlib.util import find_spec

from botsieve.errors import BotsieveError

ALGORITHMS = ("aanet", "blend")
HOW_TO_GET_TORCH = (
    'AANet needs PyTorch, which is not installed. In a clone of Botsieve, run pip install ".[deep]"'
)


def torch_installed() -> bool:
    return find_spec("torch") is not None


def require_torch() -> None:
    if not torch_installed():
        raise BotsieveError(HOW_TO_GET_TORCH)
