"""What an import did with every row that it read."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, computed_field

from botsieve.ingest.options import TableName
from botsieve.ingest.sources.bookmarks import Bookmark
from botsieve.wording import counted


class FileReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    format: str
    encoding: str | None
    rows: int
    checksum: str
    fingerprints: tuple[str, ...] = ()
    """Of the way that it was read, with its directory entry and with its content. A file that has
    one of them is not read again."""


class ImportReport(BaseModel):
    """Rows read = loaded + duplicates + rejected + skipped. Blank lines and titles are no rows."""

    model_config = ConfigDict(frozen=True)

    import_id: int
    table: TableName
    files: list[FileReport]
    simulated: bool
    read: int
    loaded: int
    duplicates: int
    rejections: dict[str, int]
    """Rows by cause. The values at fault are with the rejected rows, not here."""
    skips: dict[str, int]
    first_time: datetime | None
    last_time: datetime | None
    months: list[str]
    """The months that got new rows."""
    labels_taken: int
    """Rows that were here already and got a label from this import."""
    spam_labels_kept: int
    """Rows that stay spam although this import calls them ham."""
    unreviewed_months: list[str]
    replaced_characters: int
    remarks: list[str]
    completed: int = 0
    """Rows that were here already, and got values that they lacked."""
    former_clicks: int = 0
    """Skipped lines that an earlier import stored as clicks. They are still stored."""
    conversions: int = 0
    """New orders, from a click table's own conversion column."""
    bookmark: Bookmark | None = None
    """How far a database was read."""
    evidence: "ImportReport | None" = None
    """Where clicks came from a server's log: what became of all its lines, as requests."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rejected(self) -> int:
        return sum(self.rejections.values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def skipped(self) -> int:
        return sum(self.skips.values())

    @property
    def by_table(self) -> list["ImportReport"]:
        """This report, and that of its evidence if it has any."""
        return [self, self.evidence] if self.evidence else [self]

    @property
    def file_names(self) -> str:
        names = ", ".join(file.name for file in self.files[:3])
        return names if len(self.files) <= 3 else f"{names} and {len(self.files) - 3} more"

    @property
    def notes(self) -> list[str]:
        """What became of the rows that were not simply loaded, as sentences."""
        notes = [f"Skipped {count:,}: {cause}." for cause, count in self.skips.items()]
        notes += [f"Rejected {count:,}: {cause}." for cause, count in self.rejections.items()]
        if lines := self.evidence:
            notes.append(
                f"Kept as evidence, in requests: {counted(lines.loaded, 'line')}"
                + f", beside {lines.duplicates:,} that were here already" * bool(lines.duplicates)
                + "."
            )
            if left_out := lines.skipped + lines.rejected:
                causes = "; ".join([*lines.skips, *lines.rejections])
                notes.append(f"Not kept as evidence, {left_out:,}: {causes}.")
        if self.conversions:
            notes.append(f"Clicks that led to an order, as the file says: {self.conversions:,}.")
        if self.completed:
            notes.append(
                f"{self.table.capitalize()} already here that got details which they "
                f"lacked: {self.completed:,}."
            )
        if self.former_clicks:
            notes.append(
                f"Skipped lines that an earlier import stored as clicks: {self.former_clicks:,}. "
                "They stay clicks until you count again, on the Import page or with "
                "`botsieve import shapes --apply`."
            )
        if self.labels_taken:
            notes.append(f"New labels for {self.table} already here: {self.labels_taken:,}.")
        if self.spam_labels_kept:
            notes.append(
                f"Still spam, as imported earlier, though now labelled valid: "
                f"{self.spam_labels_kept:,}. To change that, take the earlier import back."
            )
        if self.replaced_characters:
            notes.append(
                f"Characters that could not be read and were replaced: "
                f"{self.replaced_characters:,}. If names look wrong, take the import back and "
                "give the file's encoding, such as windows-1252."
            )
        return notes + self.remarks

    def __str__(self) -> str:
        kind = f"simulated {self.table}" if self.simulated else self.table
        lines = [
            f"Import {self.import_id}: {kind} from {self.file_names}",
            f"{counted(self.read, 'row')} read = {self.loaded:,} loaded "
            f"+ {self.duplicates:,} duplicates + {self.rejected:,} rejected "
            f"+ {self.skipped:,} skipped",
        ]
        if self.first_time and self.last_time:
            lines.append(f"From {self.first_time:%F %H:%M} to {self.last_time:%F %H:%M} UTC.")
        if self.unreviewed_months:
            lines.append(
                f"Taken as unreviewed, so that a label of 0 means unknown: "
                f"{', '.join(self.unreviewed_months)}. If someone did review a month, import "
                "the file again and name the month as reviewed."
            )
        return "\n".join(lines + self.notes)
