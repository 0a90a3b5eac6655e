"""Small jobs, in a module that a job's own process can import."""

import os
from datetime import date

from botsieve.errors import BotsieveError
from botsieve.workspace.jobs import job


@job("decide")
def weekday(workspace, day: date, *, progress):
    return f"{workspace.actor}: {day:%A}"


@job("decide")
def refuse(workspace, *, progress):
    raise BotsieveError("There are no clicks.")


@job("decide")
def die(workspace, *, progress):
    os._exit(9)


@job("decide")
def overreach(workspace, *, progress):
    with workspace.write("change settings"):
        pass
