import re
from pathlib import Path

import botsieve
from botsieve.upkeep.erasure import erase
from botsieve.upkeep.inventory import tables, unknown_files


def undeclared(workspace):
    everything = tables(workspace.read())
    return [f"{t.name}.{c}" for t in everything for c in t.text_columns if not t.declared(c)]


def test_every_text_column_is_accounted_for(workspace):
    assert undeclared(workspace) == [], "say in upkeep/inventory.py what these columns hold"


def test_a_new_column_is_noticed_and_searched_all_the_same(workspace):
    with workspace.write("test") as change:
        change.execute("CREATE TABLE gossip AS SELECT 'Ask 192.0.2.7' AS rumour")
    assert undeclared(workspace) == ["gossip.rumour"]
    erase(workspace, ips=["192.0.2.7"])
    assert re.fullmatch(r"Ask \w+\.erased", workspace.read().value("FROM gossip"))


def test_every_folder_that_the_code_writes_in_the_workspace_is_accounted_for(tmp_path):
    named = re.compile(r'(?:workspace\.path|\broot)(?: / |\.glob\()"([\w.-]+)')
    sources = Path(botsieve.__file__).parent.rglob("*.py")
    names = {name for file in sources for name in named.findall(file.read_text(encoding="utf-8"))}
    assert {"jobs", "importing", "checkpoints"} < names
    for name in {*names, "notes.txt"}:
        (tmp_path / name).mkdir()
    assert unknown_files(tmp_path) == ["notes.txt"], "name these in upkeep/inventory.py"
