"""Bounds on one file, far above real use. Past them an import stops at once."""

MAX_LINE_BYTES = 1_000_000
MAX_COLUMNS = 1_000
MAX_UNPACKED_BYTES = 200 * 10**9
# Logs shrink 10 to 30 times. The allowance lets a small, very repetitive file through.
MAX_COMPRESSION_RATIO = 500
COMPRESSION_ALLOWANCE_BYTES = 200 * 10**6
# A workbook cannot be streamed, so all of it has to fit in memory.
MAX_WORKBOOK_BYTES = 10**9
# So do the empty cells up to its last filled one.
MAX_WORKBOOK_CELLS = 20_000_000
