import numpy as np
import pytest

from botsieve.errors import BotsieveError
from botsieve.review.challenges.report import round_report
from botsieve.review.challenges.results import import_results
from botsieve.review.challenges.rounds import draw_challenges
from review.challenges.town import challenged


def answer(workspace, tmp_path, crawlers, silent=""):
    users = challenged(workspace)
    rank = users["user_id"].str[-1]
    results = users[["challenge_id"]].assign(
        result=np.where(rank.isin(list(crawlers)), "failed", "passed")
    )
    results[~rank.isin(list(silent))].to_csv(tmp_path / "results.csv", index=False)
    import_results(workspace, tmp_path / "results.csv")
    return round_report(workspace)


def test_each_arm_has_its_crawlers_found_and_its_precision(town, tmp_path):
    draw_challenges(town, random=1000, rival_id="new", seed=0)
    report = answer(town, tmp_path, crawlers="789")
    old, new = report.arms
    assert (old.model_id, old.cells, old.users, old.hits, old.found) == ("old", 20, 200, 40, 40)
    assert (new.model_id, new.cells, new.users, new.hits, new.found) == ("new", 20, 200, 80, 60)
    assert (old.precision.value, new.precision.value) == (1, 0.75)
    assert (old.found_per_1000.value, new.found_per_1000.value) == (200, 300)
    assert report.missed.value == 20 / 280
    found, precision, missed = report.findings
    assert "+100.0 (" in found and "or +50% in relative terms" in found
    assert "-25.0 (" in precision and precision.endswith("new is worse.")
    assert missed.startswith("Crawlers among the users who were no hit: 7.1% (")


@pytest.mark.parametrize("rival", [None, "new"])
def test_hits_above_the_limit_do_not_count_as_missed(town, tmp_path, rival):
    drawn = draw_challenges(town, random=1000, most_hits=20, rival_id=rival)
    assert drawn.hits == 20
    assert answer(town, tmp_path, crawlers="89").missed.value == 0


def test_hits_with_no_result_count_for_neither_side_of_the_precision(town, tmp_path):
    draw_challenges(town, random=0)
    assert str(round_report(town)).endswith("0 with a result.")
    report = answer(town, tmp_path, crawlers="89", silent="8")
    [arm] = report.arms
    assert (arm.hits, arm.answered, arm.found, arm.precision.value) == (80, 40, 40, 1)
    assert report.findings == ["Hits with no result, which count as not found: 40."]


def test_a_round_that_is_not_there_is_explained(town):
    with pytest.raises(BotsieveError, match="Draw a round first"):
        round_report(town)
    draw_challenges(town)
    with pytest.raises(BotsieveError, match="no round 2"):
        round_report(town, 2)
