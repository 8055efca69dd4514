from concurrent.futures import Future

import pytest

from evalcore.domain.answers import Answer, Context
from evalcore.domain.questions import Golden
from evalcore.domain.ratings import Case
from evalcore.workflows.review.mistake_chances import WEIGHTS, Judged, signals_of
from evalcore.workflows.review.review_session import open_session
from tests.support.review_samples import load, row

LONG = "员工可以在系统中提交申请，由直属主管审批，审批结果会通过邮件通知本人。" * 8


@pytest.mark.parametrize("compared_with", list(WEIGHTS))
def test_the_built_in_weights_were_fitted_to_todays_signals(compared_with):
    case = Case(Golden("How long?", ("Ten days",)), Answer("It is ten.", (Context("Ten days"),)))
    (signals,) = signals_of([Judged(case, 1, True)], compared_with)
    for weights in WEIGHTS[compared_with].values():
        assert set(signals) <= set(weights), "run python -m benchmarks.fit_likely_mistakes"


def test_a_long_answer_is_listed_when_its_wording_speaks_against_the_verdict(admin, sit):
    right, wrong = (
        {"question": "年假有几天？", "golden_answer": "十天", "answer": opening + LONG}
        for opening in ("年假有十天。", "")
    )
    rows = [row(0, **right), row(1, **wrong), row(2, "fail", **right), row(3, "fail", **wrong)]
    load(admin, [each | {"question": f"{n}级{each['question']}"} for n, each in enumerate(rows)])
    assert sorted(sit("one", mode="mistakes").skip_all()) == ["a1", "a2"]


def test_answers_like_those_that_reviewers_overruled_are_listed(admin, sit):
    def wordy(number, **grades):
        return row(number, answer=f"{number} days. {LONG}", **grades)

    load(admin, [row(100), wordy(101)])
    assert sit("one", mode="mistakes").skip_all() == []

    load(admin, [row(n, blind={"two": "pass"}) for n in range(20)])
    load(admin, [wordy(n, blind={"two": "fail"}) for n in range(20, 40)])
    one = sit("one", mode="mistakes")
    assert one.view.signs == ("People often overrule the judge on answers like this one.",)
    assert one.skip_all() == ["a101"]


def doubted(number, rivals):
    """Passed by the judge, and failed by so many others."""
    found = row(number)
    found["verdicts"] += [
        {"judge": f"rival-{n}", "rubric": "correctness", "label": "fail"} for n in range(rivals)
    ]
    return found


def test_a_large_run_opens_on_an_early_item_and_goes_on_with_the_riskiest_of_all(admin, sit):
    rivals = {3: 2, 7: 1, 140: 3}
    load(admin, [doubted(n, rivals.get(n, 0)) for n in range(150)])
    one = sit("one", mode="mistakes", judge="judge")
    assert (one.key, len(one.view.signs), one.view.goal) == ("a3", 2, 50)
    one.session._whole.result()
    assert one.grade("fail") == "a3"
    assert (one.key, len(one.view.signs), one.view.goal) == ("a140", 3, 3)
    assert one.grade_all() == ["a140", "a7"]


def test_a_reviewer_who_outruns_the_ranking_misses_no_item(admin, sit, monkeypatch):
    monkeypatch.setattr(Future, "done", lambda _: False)
    load(admin, [doubted(n, n in (3, 7, 140)) for n in range(150)])
    assert sit("one", mode="mistakes", judge="judge").skip_all() == ["a3", "a7", "a140"]


@pytest.mark.parametrize("early", [{}, {"blind": {"two": "pass"}}], ids=["no sign", "graded"])
def test_the_first_items_do_not_decide_that_there_is_nothing_to_do(admin, sit, early):
    first = [doubted(n, len(early)) | {"grades": row(n, **early)["grades"]} for n in range(120)]
    load(admin, [*first, doubted(140, 1)])
    assert sit("one", mode="mistakes", judge="judge").skip_all() == ["a140"]


def test_a_reload_keeps_an_item_from_late_in_the_run(admin, sit):
    load(admin, [doubted(n, n in (3, 140)) for n in range(150)])
    one = sit("one", mode="mistakes", judge="judge")
    one.session.skip(one.caller, one.session.item_id)
    again = open_session(one.caller, one.session.queue.selection)
    again.resume(one.caller, one.session.item_id)
    assert again.view(one.caller).card.item.answer_key == "a140"
