"""How large a network is, and how long each stage trains it."""

from dataclasses import dataclass

DAYS = 7


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    heads: int
    inception_depth: int
    inception_filters: int
    kernels: tuple[int, ...]
    """Each is odd, so that a convolution keeps the sequence's length."""
    context_hidden: int
    context_width: int
    tower_hidden: int
    encoder_dropout: float = 0.0
    day_tokens: int = 100
    """The most tokens of one day, its [SEP] included."""
    most_tokens: int = 2000
    most_keys: int = 1000

    @property
    def longest(self) -> int:
        return 1 + DAYS * self.day_tokens


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    """User weeks in a step."""
    learning_rate: float


@dataclass(frozen=True)
class Preset:
    shape: Shape
    masked: Schedule
    auxiliary: Schedule
    main: Schedule


PRESETS = {
    "paper": Preset(
        Shape(
            layers=6,
            width=192,
            heads=6,
            inception_depth=5,
            inception_filters=32,
            kernels=(9, 19, 39),
            context_hidden=128,
            context_width=256,
            tower_hidden=768,
            encoder_dropout=0.1,
        ),
        masked=Schedule(20_000, 32, 1e-4),
        auxiliary=Schedule(5_000, 10, 1e-4),
        main=Schedule(5_000, 10, 1e-4),
    ),
    "compact": Preset(
        Shape(
            layers=2,
            width=64,
            heads=2,
            inception_depth=3,
            inception_filters=8,
            kernels=(3, 9, 19),
            context_hidden=32,
            context_width=32,
            tower_hidden=64,
            most_keys=200,
        ),
        masked=Schedule(800, 32, 2e-3),
        auxiliary=Schedule(300, 32, 1e-3),
        main=Schedule(300, 24, 1e-3),
    ),
}
