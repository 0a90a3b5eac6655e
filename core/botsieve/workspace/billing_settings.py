"""The settings of billing. Imports read them too, to refuse another currency."""

from pydantic import Field, field_validator

from botsieve.workspace import Section


class BillingSettings(Section):
    """How stores are billed."""

    section = "billing"

    currency: str = Field(
        default="SEK",
        title="Currency",
        description="The three-letter code that all prices and rates are in. Nothing is converted.",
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
