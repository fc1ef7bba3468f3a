import json

from helpers import command


def test_the_benchmark_sets_batch_steps_beside_pgx():
    report = json.loads(command("bench --peers --repeats 1 --json").stdout)
    rows = [row for row in report["comparisons"] if row["beside"]["game"] == "Pgx tic_tac_toe"]
    assert [(row["ours"]["threads"], row["beside"]["observation_size"]) for row in rows] == [
        (1, 18),
        (2, 18),
    ]
    assert report["missing_extras"] == []
