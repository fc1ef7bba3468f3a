import pytest
from rich.cells import cell_len

from ghostgames_experiments.reporting.labels import short_labels

PATH = "experiments/sweep/recurrent-gru/lr-{}/two_player_spooky_stairs/checkpoints/{}/final.json"


def test_a_label_keeps_every_place_where_its_name_parts_from_the_others():
    keys = [("0.001", "seed1"), ("0.001", "seed2"), ("0.003", "seed1"), ("0.003", "seed2")]
    labels = short_labels(["greedy", *(PATH.format(*key) for key in keys)])
    assert labels["greedy"] == "greedy"
    for rate, seed in keys:
        assert rate in labels[PATH.format(rate, seed)]
        assert seed in labels[PATH.format(rate, seed)]


@pytest.mark.parametrize(
    "names",
    [
        ["x" * 200 + middle + "x" * 200 for middle in "abc"],
        ["名" * 100 + middle + "前" * 100 for middle in "一二"],
        ["a/" * count for count in range(40, 140)],
        ["a\uffff", "a\ufffe", "\uffff"],
    ],
)
def test_labels_are_short_and_distinct_whatever_the_names(names):
    labels = short_labels(names).values()
    assert len(set(labels)) == len(names)
    assert max(map(cell_len, labels)) <= 42


def test_a_grid_of_runs_keeps_both_the_model_and_the_seed():
    models = "gru", "lstm", "transformer"
    names = [f"{model}_hidden256_lr0.0003_entropy0.01_seed{n}" for model in models for n in (0, 1)]
    for widest in (21, 36):
        for name, label in short_labels([*names, "random"], widest).items():
            assert label.startswith(name.partition("_")[0])
            assert label.endswith(name[-5:])
