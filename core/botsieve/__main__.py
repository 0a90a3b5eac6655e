"""`python -m botsieve` is the `botsieve` command."""

from botsieve.cli import main

main()
