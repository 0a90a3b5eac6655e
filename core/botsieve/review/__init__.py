"""From flags to decisions: the queue, its cases, the lists and challenges."""
