"""Numbers in sentences."""


def counted(number: int, unit: str) -> str:
    """Such as "1 click" and "2,500 clicks"."""
    return f"{number:,} {unit}" + ("" if number == 1 else "s")
