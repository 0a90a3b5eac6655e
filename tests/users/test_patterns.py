import numpy as np

from botsieve.users.patterns import named_patterns
from users.trails import features_of, lattice, shaped


def test_each_pattern_gets_its_name_and_other_shapes_get_none():
    random = np.random.default_rng(0)
    scattered = random.uniform(0, 10, (300, 2)) @ [1, 1j]
    shapes = {
        "grid search": lattice(degrees=30),
        "five-point squares": np.add.outer(scattered[:30], [0, 0.3, 0.3j, -0.3, -0.3j]).ravel(),
        "city sweep": scattered[np.lexsort((scattered.real, scattered.imag // 1))],
        "city jumps": scattered[:60] + np.repeat([0, 400, 900j, -600], 15),
        "simulated travel path": np.cumsum(0.3 * np.exp(1j * np.sin(np.arange(200) / 20))),
        "": scattered,
    }
    features = features_of(*(shaped(points, name) for name, points in shapes.items()))
    assert named_patterns(features).fillna("").to_dict() == {name: name for name in shapes}


def test_a_grid_of_places_looked_at_from_a_desk_is_a_grid_search():
    looks = shaped(lattice())
    desk = looks.assign(place_lat=looks["lat"], place_lon=looks["lon"], lat=0.0, lon=30.0)
    assert list(named_patterns(features_of(desk))) == ["grid search"]
