from botsieve.models.explanation import Explanation, Reason
from botsieve.views.waterfall import waterfall


def test_the_last_label_has_room_however_narrow_the_chart():
    figure = waterfall(Explanation("m1", 2, (Reason("Pace", "Fast", 10.3),)))
    widest_letter_px = 7
    assert figure.data[0].cliponaxis is False
    assert figure.layout.margin.r >= widest_letter_px * len(figure.data[0].text[-1])
