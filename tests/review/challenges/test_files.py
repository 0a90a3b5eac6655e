import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.exports.challenges import export_challenges
from botsieve.models.users.training import week_labels
from botsieve.review.challenges.results import import_results
from botsieve.review.challenges.rounds import draw_challenges
from botsieve.review.decisions import decide_user
from botsieve.users.weeks import week_period
from review.challenges.town import WEEK, challenged


@pytest.fixture
def answer(town, tmp_path):
    draw_challenges(town, random=0)

    def imported(text, encoding="utf-8", **options):
        (tmp_path / "results.csv").write_text(text, encoding=encoding)
        return import_results(town, tmp_path / "results.csv", **options)

    return imported


def labels(workspace):
    return week_labels(workspace.read(), week_period(WEEK, "Europe/Stockholm"), "stored").to_dict()


def test_the_exported_list_comes_back_filled_in_as_labels(town, answer, tmp_path):
    file = tmp_path / "list.csv"
    assert export_challenges(town, file).startswith("Wrote 80 users")
    listed = pd.read_csv(file)
    listed["result"] = listed["user_id"].map({"00-9": "Failed", "00-8": "passed "})
    said = answer(listed.to_csv(sep=";", index=False), encoding="utf-16")
    assert said == (
        "Recorded 2 results from results.csv in round 1: 1 passed, 1 failed. "
        "Skipped 78 rows with no result."
    )
    assert labels(town) == {"00-8": False, "00-9": True}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_list_with_results_reads_back_in_every_format(town, answer, tmp_path, suffix):
    answer("user_id,result\n00-9,failed\n00-8,passed\n")
    export_challenges(town, file := tmp_path / f"list{suffix}")
    answer("user_id,result\n00-9,unknown\n00-8,failed\n")
    assert labels(town) == {"00-8": True}
    import_results(town, file)
    assert labels(town) == {"00-8": False, "00-9": True}


def test_a_gateways_own_log_will_do_and_a_users_best_attempt_counts(town, answer):
    said = answer("User,Solved\n00-9,0\n00-8,no\n00-8,TRUE\n00-8,0\nstranger,1\n")
    assert "1 row for users who were not challenged. Skipped 2 rows for further attempts" in said
    assert labels(town) == {"00-8": False, "00-9": True}


def test_a_user_stands_for_their_newest_challenge_unless_a_round_is_named(town, answer):
    draw_challenges(town, random=0, rival_id="new")
    answer("user_id,failed\n00-9,yes\n")
    answer("user_id,failed\n01-9,yes\n", round_id=1)
    failed = [challenged(town, number).dropna()["user_id"].tolist() for number in (1, 2)]
    assert failed == [["01-9"], ["00-9"]]


def test_a_challenges_id_finds_its_own_round_whichever_is_named(town, answer):
    draw_challenges(town, random=0, rival_id="new")
    challenge_id = challenged(town, 2)["challenge_id"][0]
    assert "in round 2:" in answer(f"challenge_id,failed\n{challenge_id},yes\n", round_id=1)


def test_an_analysts_decision_outranks_a_result(town, answer):
    answer("user_id,result\n00-9,failed\n01-9,failed\n")
    decide_user(town, "00-9", [WEEK], "ham", "uses a screen reader")
    assert labels(town) == {"00-9": False, "01-9": True}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user_id,result\n00-9,failed\n00-8,1\n", "line 3: '1' is no result"),
        ("user_id,passed\n00-9,no\n00-8,maybe\n", "line 3: 'maybe' is neither yes nor no"),
        ("user_id,result,passed\n00-9,failed,yes\n", "line 2: its columns give different"),
        ("challenge_id,user_id,result\n,00-9,failed\nr9-a,,failed\n", "no challenge 'r9-a'"),
        ("user_id,result\nstranger,failed\n", "None of the users"),
        ("user_id,result\n00-9,\n", "holds no results"),
        ("", "holds no results"),
        ("user_id,score\n00-9,0.5\n", "no column for result or passed or failed"),
    ],
)
def test_a_faulty_file_records_nothing_and_names_the_fault(town, answer, text, message):
    with pytest.raises(BotsieveError, match=message):
        answer(text)
    assert labels(town) == {}
