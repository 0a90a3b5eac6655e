"""The nightly run. A step that fails is told of, and the others go on."""

import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from botsieve.errors import BotsieveError
from botsieve.exports.export import export
from botsieve.importing import import_paths
from botsieve.nightly.digest import send_digest
from botsieve.nightly.findings import Finding, findings, link
from botsieve.nightly.nights import past_nights
from botsieve.nightly.plan import Source, Target, is_set_up, steps
from botsieve.nightly.settings import NightlySettings
from botsieve.review.standing import apply_standing
from botsieve.scoring import score_month
from botsieve.upkeep.backup import backup
from botsieve.upkeep.erasure import apply_retention
from botsieve.wording import counted
from botsieve.workspace import Workspace
from botsieve.workspace.period import now


@dataclass(frozen=True)
class Ran:
    failed: list[str]

    def __str__(self) -> str:
        failures = f"{counted(len(self.failed), 'step')} failed: {', '.join(self.failed)}."
        return failures if self.failed else "All went well."


def run_night(workspace: Workspace, say: Callable[[str], object] = print) -> Ran:
    """`say` gets what each step did. Only it gets a failure's cause, which may name a visitor."""
    workspace.require("run nightly")
    if not is_set_up(workspace.read()):
        raise BotsieveError("The nightly run is off. To set it up: botsieve nightly add-source")
    with workspace.turn("nightly"):
        started_at, failed, found = now(), list[str](), list[Finding]()

        def look() -> str:
            found.extend(findings(workspace))
            return f"{len(found):,} in all, new or not."

        for name, work in (*_work(workspace), ("findings", look)):
            try:
                say(f"{name}: {work()}")
            except Exception as error:
                failed.append(name)
                expected = isinstance(error, BotsieveError | OSError)
                say(f"{name} FAILED: {error if expected else traceback.format_exc()}")
        sent = send_digest(workspace.read(), [*(_failure(workspace, n) for n in failed), *found])
        say(" ".join([f"digest{' FAILED' * bool(sent.faults)}:", *sent.faults, sent.summary]))
        ran = Ran(failed + ["digest"] * bool(sent.faults))
        with workspace.write("run nightly") as change:
            change.insert("nights", started_at=started_at, failed=ran.failed)
            change.execute(
                "INSERT INTO told_findings FROM unnest($told::VARCHAR[])", told=sent.told
            )
            change.summary = str(ran)
    return ran


def _work(workspace: Workspace) -> Iterator[tuple[str, Callable[[], object]]]:
    snapshot = workspace.read()
    for step in steps(snapshot):
        if isinstance(source := step.work, Source):
            arguments = source.rows, source.location, source.options
            yield f"import {step.name}", partial(import_paths, workspace, *arguments)
    yield "scoring", partial(score_month, workspace)
    yield "standing decisions", partial(_standing, workspace)
    yield "retention", partial(apply_retention, workspace)
    for step in steps(snapshot):
        if isinstance(target := step.work, Target):
            write = partial(export, workspace, target.export, target.location, table=target.table)
            yield f"export {step.name}", partial(write, audited=True)
    if place := snapshot.settings(NightlySettings).backup_to:
        yield "backup", partial(backup, workspace, place)


def _standing(workspace: Workspace) -> str:
    """Scoring has applied them, unless it failed."""
    return " ".join(map(str, apply_standing(workspace))) or "Nothing more is due."


def _failure(workspace: Workspace, step: str) -> Finding:
    """It is news again only after a night on which the step went well."""
    nights = past_nights(workspace.read())
    streak = sum(1 for _ in takewhile(lambda night: step in night.failed, nights))
    return Finding(
        f"failure {step} after night {len(nights) - streak}",
        f"The nightly step “{step}” failed. The run's own output says why.",
        link(workspace, ""),
    )
