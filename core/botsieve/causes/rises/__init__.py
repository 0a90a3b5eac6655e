"""Rises on one store: which are a swarm's, and what is known of the others."""
