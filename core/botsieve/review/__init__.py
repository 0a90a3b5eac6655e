"""From flags to invoices: cases, decisions, months and exports."""
