import re
from pathlib import Path

import pandas as pd
import pytest

from botsieve.settings import sections
from models.market import market
from reference import EXAMPLE, PAGE, reference

ROOT = Path(__file__).parents[1]


def test_the_reference_is_what_the_code_gives():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python tests/reference.py"


def test_every_section_of_the_settings_is_offered():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("core/**/*.py"))
    declared = re.findall(r"^class (\w+)\(Section\)", source, re.MULTILINE)
    assert {section.__name__ for section in sections().values()} == set(declared) - {"Limits"}


@pytest.mark.slow
def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    market("2025-11-03", 2, bot_clicks=150).drop(columns="label").to_csv("clicks.csv", index=False)
    exec(EXAMPLE, {})
    assert pd.read_csv("spam.csv")["ip"].str.endswith(".200.1").tolist() == [True] * 150


def test_every_link_between_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*.md")]:
        text = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / (file or page.name)
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert anchor in anchors, f"{page.name} links to {file}#{anchor}"
