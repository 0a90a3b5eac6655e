"""Read and use a page that `open_page` has drawn."""

import html
import re

_TEXTS = ("subheader", "markdown", "caption", "info", "success", "warning", "error")


def text_of(page):
    """What stands on the page, a line each. A metric reads "Label: value", and a table as CSV."""
    main = page.main
    lines = [text for kind in _TEXTS for text in getattr(main, kind).values]
    lines += [f"{metric.label}: {metric.value}" for metric in main.metric]
    lines += [table.value.to_csv(index=False) for table in (*main.dataframe, *main.table)]
    lines += [words_of(each.proto.body) for each in main.get("html")]
    return re.sub(r"\\(.)|\u2060", r"\1", "\n".join(lines))  # undoes `plain`


def words_of(markup):
    """HTML as it reads, with a line for each row of a table."""
    text = re.sub(r"(?s)<style>.*?</style>|</?(b|i)\b[^>]*>", "", markup)
    rows = (re.sub(r"<[^>]*>", " ", row).split() for row in text.split("<tr"))
    return html.unescape("\n".join(" ".join(row).removeprefix("> ") for row in rows))


def everything_on(page):
    """All the text that the page sends: labels, options, help, headings and charts too."""
    elements = (each for each in page.main if not hasattr(each, "children"))
    sent = [str(each.proto) for each in elements if each.type not in ("dataframe", "table")]
    sent += [table.proto.columns for table in page.dataframe]
    # A widget's id holds its key, and a key may hold a stored value.
    return re.sub(r'\bid: ".*"', "", "\n".join([*sent, text_of(page)]))


def press(page, label):
    [button] = [button for button in page.button if button.label == label]
    button.click().run()
    assert not page.exception, "\n".join(page.exception[0].stack_trace)
