"""How often the rule for too few orders errs, on simulated sources whose honest rates differ."""

import numpy as np

from botsieve.orders.shortfall import Floats, far_too_few

_MONTHS = 300


def _flagged(orders: Floats, expected: Floats) -> list[bool]:
    return list(far_too_few(orders, expected, share=0.2, tested=len(orders)))


def main() -> None:
    print("| Spread of the log rates | Sources | Months with a false alarm | Bad source found |")
    print("| --- | --- | --- | --- |")
    rng = np.random.default_rng(1)
    for spread in (0.3, 0.6, 1.0):
        for sources in (8, 30):
            alarms = found = 0
            for _ in range(_MONTHS):
                expected = rng.lognormal(3.5, 1, sources).clip(min=3)
                rates = rng.lognormal(0, spread, sources)
                rates /= np.average(rates, weights=expected)
                orders = rng.poisson(rates * expected).astype(float)
                alarms += any(_flagged(orders, expected))
                found += _flagged(np.r_[orders, 0], np.r_[expected, 40])[-1]
            print(f"| {spread} | {sources} | {alarms / _MONTHS:.0%} | {found / _MONTHS:.0%} |")


if __name__ == "__main__":
    main()
