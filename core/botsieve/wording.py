"""Numbers in sentences."""


def counted(number: int, unit: str) -> str:
    """Such as "1 click" and "2,500 clicks"."""
    return f"{number:,} {unit}" + ("" if number == 1 else "s")


def duration(seconds: float) -> str:
    """Such as "90 seconds", "4 minutes" and "9 days"."""
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second")
