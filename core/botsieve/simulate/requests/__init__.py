"""A simulated location-based service: its people, its crawlers and the gateway's log of both."""

from botsieve.simulate.requests.gateway import simulate_requests

__all__ = ["simulate_requests"]
