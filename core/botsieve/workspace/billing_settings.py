"""The settings of billing. Imports read them too, to refuse another currency."""

from pydantic import Field, field_validator

from botsieve.errors import BotsieveError
from botsieve.workspace import Section, Transaction


class BillingSettings(Section):
    """How stores are billed."""

    section = "billing"

    currency: str = Field(
        default="SEK",
        title="Currency",
        description="The three-letter code that all prices and rates are in. Nothing is converted, "
        "so it cannot change once amounts are stored.",
    )
    shared_address_visitors: int = Field(
        default=5,
        ge=1,
        title="Visitors behind a shared address",
        description="An address is left out of block lists if at least this many visitors "
        "made billable clicks from it in the month.",
    )

    @field_validator("currency")
    @classmethod
    def _three_letters(cls, code: str) -> str:
        code = code.strip().upper()
        if not (len(code) == 3 and code.isascii() and code.isalpha()):
            raise ValueError("write the currency as a three-letter code, such as SEK or EUR")
        return code


def refuse_relabelling(change: Transaction, wanted: Section) -> None:
    """An amount is stored as a bare number, so another currency would give it another worth."""
    currency = change.settings(BillingSettings).currency
    if not isinstance(wanted, BillingSettings) or wanted.currency == currency:
        return
    files = [str(change.root / part.path) for part in change.parts("clicks")]
    priced = "SELECT EXISTS (FROM read_parquet($files) WHERE price > 0)"
    if change.value("SELECT EXISTS (FROM closings)"):
        held, remedy = "Months have been closed", "Use"
    elif change.value("SELECT EXISTS (FROM rates)"):
        held, remedy = "The rates are", "Delete them first, or use"
    elif files and change.value(priced, files=files):
        held, remedy = "The imported clicks have prices", "Take those imports back first, or use"
    else:
        return
    raise BotsieveError(
        f"{held} in {currency}, and nothing is converted, so the currency cannot become "
        f"{wanted.currency}. {remedy} a new workspace."
    )
