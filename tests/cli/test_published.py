"""Guards accuracy where the reference data is absent, with the sample that the program ships."""

# These are a little above the sample's figures in docs/accuracy.md, so that a slip shows.
WORST_SCORE = {"refused": 0, "time": 10, "memory": 4, "regret": 1, "missed_oom": 20, "false_oom": 4}


def test_forecasts_stay_near_published_figures(meshplan):
    score = meshplan.json("validate")["score"]
    assert score.pop("runs") >= 370
    assert {name: value for name, value in score.items() if value > WORST_SCORE[name]} == {}
