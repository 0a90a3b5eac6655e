from botsieve.ingest.home import Home
from botsieve.ingest.load import ImportOptions
from botsieve.ingest.mappings import preview
from botsieve.settings import set_home
from ingest.logs import combined, csv


def home_of(workspace, file):
    return preview(workspace.read(), "clicks", file, ImportOptions()).home


def test_the_visitors_suggest_a_home_and_data_centres_do_not(workspace, save):
    log = "".join(map(combined, ["79.200.1.1", "3.5.1.1", "3.6.1.1", "52.7.238.1"]))
    assert home_of(workspace, save(log)) == Home("DE", "Europe/Berlin", "EUR")
    assert home_of(workspace, save(combined())) is None


def test_the_offset_picks_among_a_countrys_zones(workspace, save):
    table = csv("time,ip,country", "2025-11-03T10:00:00-08:00,192.0.2.1,US")
    home = home_of(workspace, save(table))
    assert home == Home("US", "America/Los_Angeles", "USD")
    set_home(workspace, home)
    assert (workspace.read().site.time_zone, workspace.read().site.region) == (
        home.time_zone,
        ["US"],
    )


def test_a_mapping_holds_only_for_the_files_that_have_its_columns(load):
    foreign = csv("when,ip", "2025-11-03 10:00:01,192.0.2.1")
    usual = csv("time,ip", "2025-11-03 10:00:02,192.0.2.1")
    assert load(foreign, usual, mapping={"time": "when"}).loaded == 2
