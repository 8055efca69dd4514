import random

import pytest
from statsmodels.stats.multitest import multipletests

from benchmarks.gate import gate_fails
from evalcore.domain.errors import InputError
from evalcore.stats.multiple import holm
from evalcore.workflows.reports import comparison_wording
from evalcore.workflows.reports.gate import gate_run
from evalcore.workflows.reports.report import compare_runs
from evalcore.workflows.runs import recording
from tests.support.judging import add_run, judged
from tests.support.llm_server import LLMServer, verdict
from tests.support.runs import add_set, question, row


def rows(count, wrong=(), **more):
    return [row(n, right=n not in wrong, category=f"c{n // 20}", **more) for n in range(count)]


def failed(gate):
    return [check.name for check in gate.checks if not check.passed]


@pytest.mark.parametrize("sets", [("doors", "doors"), (None, None)])
def test_runs_are_compared_on_the_questions_that_they_share(admin, sets):
    add_run(admin, rows(45, wrong=[39, 41, 42]), "base", sets[0])
    add_run(admin, rows(40, wrong=range(10), judge="k"), "new", sets[1])
    found = compare_runs(admin, "base", "new", by_category=True)
    change = found.metrics["correctness"]
    assert (change.base.value, change.new.value) == (39 / 40, 30 / 40)
    assert change.difference.value == pytest.approx(-9 / 40)
    assert (change.better, change.worse, change.outcome) == (1, 10, "worse")
    assert found.flips["correctness"].better == [("a39", "a39")]
    assert found.metrics["hit_rate@5"].outcome == "within_noise"
    outcomes = [each["correctness"].outcome for each in found.by_category.values()]
    assert outcomes == ["worse", "within_noise"]
    assert (found.questions, found.unshared, found.edited) == (40, 5, 0)
    assert found.judges == {"correctness": ("j@1", "k@1")}
    assert found.sets == (None if sets[0] else ("base", "new"))


def test_noise_is_called_noise_and_edits_are_pointed_out(admin):
    add_run(admin, rows(20, wrong=[0, 1]), "base")
    add_run(admin, [row(0, golden_answer="code 7000!"), *rows(20, wrong=[2, 3])[1:]], "new")
    add_run(admin, [row(99)], "other")
    found = compare_runs(admin, "base", "new")
    assert comparison_wording.conclusion(found).endswith("is within noise.")
    assert comparison_wording.differences(found)[-1].endswith("golden answer or sources differ: 1.")
    with pytest.raises(InputError, match="no question in common"):
        compare_runs(admin, "base", "other")


def test_several_answers_to_a_question_count_as_one_question(admin):
    add_run(admin, rows(2), "base", "doors")
    again = [row(0, right=False, answer_id=f"again{n}") for n in range(9)]
    add_run(admin, [*rows(2), *again], "new", "doors")
    change = compare_runs(admin, "base", "new").metrics["correctness"]
    assert (change.new.value, change.new.n, change.outcome) == (0.55, 2, "within_noise")


def test_pairwise_wins_whichever_run_was_judged(admin):
    add_run(admin, rows(6, wrong=[0, 1, 2]), "base", "doors")
    add_run(admin, rows(6, wrong=[5]), "new", "doors")

    def prefers_the_code(request):
        first = request.prompt.rpartition("knock twice")[2]
        return verdict("second" if "code 7" in first.partition("<golden")[0] else "first")

    with LLMServer(prefers_the_code) as llm:
        judged(admin, llm.endpoint, "base", rubrics=("pairwise",), against="new")
    forth, back = (compare_runs(admin, *two).pairwise for two in (("base", "new"), ("new", "base")))
    assert (forth.new, forth.base, forth.ties, forth.unscored) == (3, 1, 2, 0)
    assert (back.new, back.base, forth.share.value) == (1, 3, 4 / 6)


def test_limits(admin):
    add_run(admin, rows(20, wrong=range(4)))
    assert gate_run(admin, "v1", minimums={"correctness": 0.8}, maximums={"errors": 0}).passed
    gate = gate_run(admin, "v1", minimums={"correctness": 0.81, "faithfulness": 0, "mrr@1": 1})
    assert failed(gate) == ["correctness >= 0.81", "faithfulness >= 0"]
    for limits in ({"correctness": 80}, {"corectness": 0.8}):
        with pytest.raises(InputError):
            gate_run(admin, "v1", minimums=limits)


def test_only_a_significant_fall_fails(admin):
    add_run(admin, rows(60), "base", "doors")
    add_run(admin, rows(60, wrong=range(5)), "close", "doors")
    silent = [row(n, answer="") if n < 12 else row(n) for n in range(60)]
    add_run(admin, silent, "silent", "doors")
    assert gate_run(admin, "close", "base").passed
    assert gate_run(admin, "base", "silent").passed
    assert "empty_answers against the baseline" in failed(gate_run(admin, "silent", "base"))


def test_too_much_unscored_cannot_pass(admin):
    for name, unscored in (("one", 1), ("two", 2)):
        add_run(admin, [row(n, right=None if n < unscored else True) for n in range(20)], name)
    assert gate_run(admin, "one").passed
    assert failed(gate_run(admin, "two")) == ["two is scored on correctness"]
    assert failed(gate_run(admin, "one", "two")) == ["two is scored on correctness"]
    add_set(admin, 2)
    recording.open_run(admin, "empty", "doors", {"kind": "python"})
    assert failed(gate_run(admin, "empty")) == ["empty is finished"]


def test_a_run_that_says_next_to_nothing_cannot_pass(admin):
    add_run(admin, rows(100), "base", "doors")
    add_run(admin, rows(3, wrong=range(3)), "few", "doors")
    assert failed(gate_run(admin, "few", "base")) == [
        "few has at least half of the baseline's questions"
    ]
    add_run(admin, [question(n, error="502") for n in range(5)], "down", "doors")
    assert failed(gate_run(admin, "down")) == ["down has an answer"]


def test_a_metric_without_scores_is_not_called_noise(admin):
    add_run(admin, rows(20), "base", "doors")
    add_run(admin, [row(n, right=None) for n in range(20)], "new", "doors")
    found = compare_runs(admin, "base", "new", metrics=["correctness", "exact_match"])
    assert found.metrics["correctness"].outcome == "not_compared"
    assert "0 of 1 metrics and worse on 1" in comparison_wording.conclusion(found)


def test_holm_equals_statsmodels():
    rng = random.Random(0)
    for _ in range(20):
        p_values = {str(n): rng.random() ** 5 for n in range(10)}
        rejected = multipletests(list(p_values.values()), 0.05, "holm")[0]
        assert holm(p_values, 0.05) == {name for name in p_values if rejected[int(name)]}


def test_the_gate_tells_a_fall_from_noise_in_simulation():
    false_alarms, caught = zip(*map(gate_fails, range(20)), strict=True)
    assert sum(false_alarms) <= 2
    assert sum(caught) >= 18
