"""The parts of a world that stay the same from month to month."""

from dataclasses import dataclass

from botsieve.simulate.market import Market, build_market
from botsieve.simulate.networks import Internet, build_internet
from botsieve.simulate.population import Population, build_population
from botsieve.simulate.world import World


@dataclass(frozen=True)
class Scene:
    """The stage that shoppers and attackers share."""

    world: World
    market: Market
    internet: Internet
    people: Population


def build_scene(world: World) -> Scene:
    """Make the world's market, networks and people."""
    market, internet = build_market(world), build_internet(world)
    return Scene(world, market, internet, build_population(world, market, internet))
