"""Read and use a page that `open_page` has drawn."""

import re

_TEXTS = ("subheader", "markdown", "caption", "info", "success", "warning", "error")


def text_of(page):
    """What stands on the page, a line each. A metric reads "Label: value", and a table as CSV."""
    main = page.main
    lines = [text for kind in _TEXTS for text in getattr(main, kind).values]
    lines += [f"{metric.label}: {metric.value}" for metric in main.metric]
    lines += [table.value.to_csv(index=False) for table in (*main.dataframe, *main.table)]
    return re.sub(r"\\(.)|\u2060", r"\1", "\n".join(lines))  # undoes `plain`


def press(page, label):
    [button] = [button for button in page.button if button.label == label]
    button.click().run()
    assert not page.exception, "\n".join(page.exception[0].stack_trace)
