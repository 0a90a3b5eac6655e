import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import duckdb
import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.models import aanet
from botsieve.models.aanet.presets import PRESETS
from botsieve.models.aanet.reading import read_user, sequence_card
from botsieve.models.aanet.training import train_aanet
from botsieve.models.registry import active_card, load_model
from botsieve.models.training import Plan
from botsieve.models.users import judging
from botsieve.models.users.explaining import explain_user
from botsieve.models.users.judging import model_features
from botsieve.models.users.scoring import score_requests, score_users, week_scores
from botsieve.review.user_queue import user_queue
from botsieve.settings import change_settings
from botsieve.users.batches import user_batches
from botsieve.users.linking.stretches import batch_stretches
from botsieve.users.measures.visits import Norms
from botsieve.users.trail import load_trail
from botsieve.users.weeks import week_period
from botsieve.views.action_sequence import action_sequence
from botsieve.workspace import Workspace
from builders import store
from models.aanet.weeks import MONDAY, QUICK, START, log, visit
from users.disguised import hidden, person, split
from users.trails import WEEK, lattice

pytestmark = pytest.mark.slow

LAST_WEEK = MONDAY + timedelta(days=14)
CRAWLERS = [f"u{number:02}" for number in range(0, 60, 4)]


@pytest.fixture(scope="module", autouse=True)
def quick_preset():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PRESETS, "compact", QUICK)
        yield


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory, quick_preset):
    """Trained on two weeks and scored on three. Also gives what the progress bar said."""
    workspace, said = Workspace(tmp_path_factory.mktemp("aanet"), actor="analyst-1"), []
    store(workspace, "requests", log(weeks=3))
    train_aanet(workspace, until=LAST_WEEK, progress=lambda *report: said.append(report))
    score_users(workspace)
    return workspace, said


@pytest.fixture
def trained(trained_once, tmp_path):
    return Workspace(shutil.copytree(trained_once[0].path, tmp_path / "copy"), actor="analyst-1")


def stored_scores(workspace):
    scores = "SELECT user_id, score FROM user_scores WHERE period_start = $week ORDER BY user_id"
    return workspace.read().frame(scores, week=LAST_WEEK).set_index("user_id")["score"]


def stages_in(said):
    return sorted({activity[:7] for _, activity in said if activity.startswith("Stage")})


def test_retraining_keeps_the_size(trained):
    card = active_card(trained, "users")
    assert card.preset == "compact"
    assert Plan.of(card.model_copy(update={"preset": "paper"})).preset == "paper"


def test_all_three_stages_run_and_report_their_progress(trained_once):
    workspace, said = trained_once
    assert stages_in(said) == ["Stage 1", "Stage 2", "Stage 3"]
    shares = [share for share, _ in said]
    assert shares == sorted(shares)
    card = active_card(workspace, "users")
    assert (card.algorithm, card.rows, card.positives) == ("aanet", 120, 30)
    assert card.held_out.auc > 0.95
    assert load_model(workspace, card.model_id).predictor.description.auxiliary == "buys"
    kept = {file.name for file in (workspace.path / "models" / card.model_id).iterdir()}
    assert kept == {"card.json", "aanet.json", "aanet.safetensors"}


def test_its_scores_reach_the_queue_and_the_export(trained, botsieve, tmp_path):
    queue = user_queue(trained.read(), "2025-11")
    assert sorted(queue["user_id"]) == CRAWLERS
    assert set(queue["top_reason"]) == {
        "To AANet, the movement in time and place points to a crawler"
    }
    botsieve(trained, "export", "user-scores", "--output", tmp_path / "scores.csv")
    exported = pd.read_csv(tmp_path / "scores.csv")
    assert len(exported) == 180
    assert sorted(exported["user_id"][exported["flagged"]].unique()) == CRAWLERS


def test_it_reads_a_group_and_a_stretch_as_it_reads_a_week(trained):
    model = load_model(trained, active_card(trained, "users").model_id)
    lenient = replace(model, card=model.card.model_copy(update={"threshold": 1e-9}))
    crawl = split(lattice(10))
    members = score_requests(lenient, crawl).to_pandas()
    [whole] = score_requests(lenient, crawl.assign(user_id="one")).to_pylist()
    assert members["group_id"].nunique() == 1 and len(members) == 20
    assert list(members["features"][0]) == pytest.approx(whole["features"], abs=1e-5)
    batch_of = partial(next_batch, week=week_period(WEEK, "UTC"))
    mixed, alone = batch_of(pd.concat([person(), hidden()])), batch_of(hidden())
    norms, [stretch, *_] = Norms((), {}), batch_stretches(mixed)
    part = judging._features_of_parts(model, mixed, [stretch.rows], norms)
    assert model.score(part) == pytest.approx(
        model.score(model_features(model, alone, norms)), abs=1e-5
    )


def next_batch(rows, week):
    with duckdb.connect() as database:
        return next(user_batches(database.register("requests", rows), week))


def test_every_way_to_a_score_gives_the_same_one(trained):
    snapshot, stored = trained.read(), stored_scores(trained)
    model = load_model(trained, active_card(trained, "users").model_id)
    week = week_period(LAST_WEEK, snapshot.site.time_zone)
    assert week_scores(snapshot, model, week).to_dict() == pytest.approx(stored.to_dict(), abs=1e-5)
    own = snapshot.arrow("FROM requests WHERE user_id = 'u04' AND time >= $start", start=week.start)
    reading = read_user(trained, model.card.model_id, "u04", LAST_WEEK)
    explained = explain_user(trained, "u04", LAST_WEEK)
    alone = score_requests(model, own)["score"][0].as_py()
    scores = [alone, reading.explanation.score, explained.score]
    assert scores == pytest.approx([stored["u04"]] * 3, abs=1e-5)
    assert [reason.topic for reason in reading.explanation.reasons] == [
        reason.topic for reason in explained.reasons
    ]
    empty = week_period(date(2024, 1, 1), "UTC")
    assert week_scores(snapshot, model, empty).empty


def test_a_weight_goes_to_its_own_request_in_the_trail(trained):
    actions = ["/shop", "<b>unseen</b>", "/menu", "/home"]
    rows = visit("a", actions, gap_s=0, lat=[59, 59, 59.5, 59], lon=18.0)
    turned = rows.assign(user_id="b", request_id=rows["request_id"].to_numpy()[::-1] + "b")
    busy = visit("busy", ["/home"] * 120, START + timedelta(days=1))
    store(trained, "requests", pd.concat([rows, turned, busy]))
    model_id = sequence_card(trained).model_id
    a, b, cut = (read_user(trained, model_id, user, MONDAY) for user in ("a", "b", "busy"))
    assert a.weights.nunique() == 4
    assert a.weights.tolist() == pytest.approx(b.weights.tolist()[::-1])
    assert cut.weights.index.tolist() == list(range(99))
    cells, rings = action_sequence(load_trail(trained.read(), "a", MONDAY), a).data
    assert cells.z.tolist() == a.weights.tolist()
    assert cells.text[1].startswith("&lt;b&gt;unseen")
    assert rings.x.tolist() == (a.weightiest().index + 1).tolist() != []
    with pytest.raises(BotsieveError, match="made no requests"):
        read_user(trained, model_id, "a", LAST_WEEK)


def test_a_blend_takes_up_the_checkpoints_and_explains_with_both_models(trained):
    said = []
    card = train_aanet(
        trained, until=LAST_WEEK, blend=True, activate=True, progress=lambda *r: said.append(r)
    )
    assert (card.algorithm, stages_in(said)) == ("blend", [])
    score_users(trained)
    explained = explain_user(trained, "u04", LAST_WEEK)
    assert explained.score == pytest.approx(stored_scores(trained)["u04"], abs=1e-4)
    assert {"Time and place", "Coverage"} <= {reason.topic for reason in explained.reasons}
    assert sorted(stored_scores(trained).nlargest(len(CRAWLERS)).index) == CRAWLERS


def test_other_settings_start_afresh_and_leave_no_old_checkpoints(trained, botsieve):
    change_settings(trained, "aanet", {"purchase_action": "/cart", "seed": "1"})
    botsieve(trained, "train", "users", "--model", "aanet", "--until", LAST_WEEK, "--activate")
    assert len(list(trained.path.glob("checkpoints/**/masked.safetensors"))) == 1
    assert not list(trained.path.glob("checkpoints/**/weeks"))
    weights = {file.read_bytes() for file in trained.path.glob("models/*/aanet.safetensors")}
    assert len(weights) == 2


def test_one_week_trains_without_stage_2_and_says_so(workspace, caplog):
    store(workspace, "requests", log())
    card = train_aanet(workspace, activate=None)
    assert "second stage was left out" in caplog.text
    assert active_card(workspace, "users").starter
    assert sequence_card(workspace).model_id == card.model_id


def test_too_few_labels_are_refused_before_any_stage(workspace):
    store(workspace, "requests", log(users=8))
    with pytest.raises(BotsieveError, match="at least 10"):
        train_aanet(workspace)
    assert not (workspace.path / "checkpoints").exists()


def test_without_torch_training_says_how_to_get_it_and_scores_are_still_explained(
    trained, monkeypatch
):
    monkeypatch.setattr(aanet, "torch_installed", lambda: False)
    with pytest.raises(BotsieveError, match=r"pip install .*\[deep\]"):
        train_aanet(trained)
    with pytest.raises(BotsieveError, match=r"pip install .*\[deep\]"):
        read_user(trained, sequence_card(trained).model_id, "u04", LAST_WEEK)
    assert explain_user(trained, "u04", LAST_WEEK).reasons[0].topic == "Time and place"


def test_scoring_and_the_console_do_not_import_torch():
    modules = "botsieve.models.training, botsieve.models.users.scoring, pages.users.aanet"
    check = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
