"""The training loop of every stage: seeded step by step, so that it can stop and go on."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from botsieve.models.aanet.presets import Schedule
from botsieve.progress import Progress, silent
from botsieve.workspace.storage.disk import flush

Losses = Callable[[np.random.Generator], Iterable[Tensor]]
"""Draws one step's users, and gives their mean loss in parts: one for each length of batch."""

_CHECKPOINTS = 10
_MOST_STEPS_UNSAVED = 200
_WARM_UP_SHARE = 0.1


@dataclass(frozen=True)
class Run:
    schedule: Schedule
    seed: int = 0
    checkpoint: Path | None = None
    """Where the run is saved as it goes. If the file is there, the run goes on from it."""
    progress: Progress = silent


def descend(
    module: nn.Module,
    losses: Losses,
    run: Run,
    activity: str,
    watch: Callable[[], float] | None = None,
) -> list[float]:
    """Train the module by Adam. Gives what `watch` said at each checkpoint."""
    steps = run.schedule.steps
    optimiser = torch.optim.Adam(module.parameters(), fused=True)
    done, curve = 0, list[float]()
    if run.checkpoint and run.checkpoint.exists():
        done, curve = _restore(run.checkpoint, module, optimiser)
    every = min(max(steps // _CHECKPOINTS, 1), _MOST_STEPS_UNSAVED)
    for step in range(done + 1, steps + 1):
        run.progress((step - 1) / steps, activity)
        rng = np.random.default_rng([run.seed, step])
        torch.manual_seed(int(rng.integers(2**63)))
        module.train().zero_grad()
        for loss in losses(rng):
            loss.backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
        ramp = min(step / (_WARM_UP_SHARE * steps), 1 - (step - 1) / steps)
        optimiser.param_groups[0]["lr"] = run.schedule.learning_rate * ramp
        optimiser.step()
        if step % every == 0 or step == steps:
            if watch:
                curve.append(watch())
            if run.checkpoint:
                _save(run.checkpoint, module, optimiser, step, curve)
    module.eval()
    return curve


def _save(
    file: Path, module: nn.Module, optimiser: torch.optim.Adam, step: int, curve: list[float]
) -> None:
    tensors = {f"weights/{name}": value for name, value in module.state_dict().items()}
    for number, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in moments.items()}
    file.parent.mkdir(parents=True, exist_ok=True)
    aside = file.with_suffix(".new")
    save_file(tensors, aside, {"step": str(step), "curve": json.dumps(curve)})
    flush(aside)
    aside.replace(file)


def _restore(file: Path, module: nn.Module, optimiser: torch.optim.Adam) -> tuple[int, list[float]]:
    groups: dict[str, dict[str, Tensor]] = {}
    with safe_open(file, "pt") as saved:
        about = saved.metadata()
        for key in saved.offset_keys():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = saved.get_tensor(key).clone()
    module.load_state_dict(groups.pop("weights"))
    moments = {int(number): values for number, values in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return int(about["step"]), json.loads(about["curve"])
