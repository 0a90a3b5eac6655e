import pyarrow as pa
import pytest

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.urls import Urls
from botsieve.ingest.shapes.shape import Shape
from botsieve.settings import change_settings


@pytest.mark.parametrize("text", ["/", "/product/*", "/go/{store}/*", "/away?shop={store}"])
def test_a_shape_is_written_as_it_is_read(text):
    assert str(Shape.read(text)) == text


@pytest.mark.parametrize("text", ["go/*", "/a*", "/{shop}", "/{store}?a={store}", "/a?b=1", ""])
def test_what_is_no_shape_is_refused_with_examples(workspace, text):
    with pytest.raises(BotsieveError, match=r"is not a URL shape.*/go/\{store\}/\*"):
        change_settings(workspace, "import", {"click_shapes": [text]})


def test_the_narrowest_shape_holds_and_its_words_are_no_pattern():
    shapes = [Shape.read(text) for text in ("/go/help", "/*/*", "/go/*", "/*/feed", "/a.b(å")]
    fits = {
        "/go/help/?a=1": 0,
        "https://example.com//go/7": 2,
        "/go/feed": 2,
        "/news/feed": 3,
        "/news/7": 1,
        "/a.b(å": 4,
        "/aXb(å": None,
        "/go/7/8": None,
        None: None,
    }
    assert Urls(pa.array(list(fits))).narrowest(shapes).to_pylist() == list(fits.values())
