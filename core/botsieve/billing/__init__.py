"""From decisions to invoices: rates, the ledger, closing and adjustments."""
