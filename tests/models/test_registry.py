import json

import pytest

from botsieve.errors import BotsieveError
from botsieve.models.clicks.training import train_clicks
from botsieve.models.registry import (
    activate_model,
    active_card,
    load_model,
    model_cards,
    previous_card,
    read_model,
    set_threshold,
)


def test_only_the_first_model_is_active_by_itself_and_a_change_can_be_rolled_back(trained):
    first, second = active_card(trained, "clicks"), train_clicks(trained, model="logistic")
    assert active_card(trained, "clicks") == first
    assert previous_card(trained, "clicks").starter
    assert model_cards(trained, "clicks")[:2] == [second, first]

    activate_model(trained, second.model_id)
    assert (active_card(trained, "clicks"), previous_card(trained, "clicks")) == (second, first)


def test_a_threshold_that_a_person_sets_holds_for_the_model(trained):
    model_id = active_card(trained, "clicks").model_id
    set_threshold(trained, model_id, 0.25)
    assert load_model(trained, model_id).card.threshold == 0.25
    with pytest.raises(BotsieveError, match="above 0 and up to 1, not 25"):
        set_threshold(trained, model_id, 25)


def test_a_model_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "card.json").write_text(json.dumps({"model_id": "m", "format_version": 99}))
    with pytest.raises(BotsieveError, match=r"has format 99.*Upgrade Botsieve"):
        read_model(tmp_path)
