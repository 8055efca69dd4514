import re

import pytest
from playwright.sync_api import expect

from evalcore.domain.errors import ConflictError
from evalcore.workflows.review.paired_audits import draw_paired_audit, paired_progress
from evalcore.workflows.transfer.answer_import import import_answers
from tests.support.chromium import download, press, settle, visit
from tests.support.paired import PairedReviewer, add_runs, answers
from tests.support.rows import jsonl


def test_two_people_share_the_questions_and_each_keeps_their_order(admin, workspace):
    add_runs(admin, 4)
    draw_paired_audit(admin, "new", "base", 4)
    first, second = PairedReviewer(workspace, "r1"), PairedReviewer(workspace, "r2")
    held = first.view
    assert PairedReviewer(workspace, "r1", ("base", "new")).view.sides == held.sides
    first.grade(held.sides[0])
    assert len(second.grade_all()) == 3
    assert (second.view.held, first.view.finished) == (1, 3)

    first.session.leave()
    second.session.retry(second.caller)
    assert sorted(side.is_settled for side in second.view.sides) == [False, True]
    assert [side.label for side in second.view.sides] == [None, None]
    second.grade_all()
    assert paired_progress(admin, "new", "base", "correctness").finished == 4


def test_undo_outlives_a_reload_and_skipped_questions_come_back(admin, workspace):
    add_runs(admin, 3)
    draw_paired_audit(admin, "new", "base", 3)
    (graded,) = PairedReviewer(workspace).grade_all(most=1)
    again = PairedReviewer(workspace)
    again.session.undo(again.caller, again.view.undo)
    assert [side.item.case.answer.text for side in again.view.sides] == graded
    assert ([side.label for side in again.view.sides], again.view.finished) == (["pass", None], 0)
    again.session.skip(again.caller, again.view.question)
    assert (len(again.grade_all()), again.view.skipped) == (2, 1)
    again.session.retry(again.caller)
    assert again.grade_all() == [graded]


def test_a_grade_given_beside_the_verdict_is_asked_for_again(admin, workspace, sit):
    add_runs(admin, 1)
    sit("r1", "new").grade("pass")
    draw_paired_audit(admin, "new", "base", 1)
    reviewer = PairedReviewer(workspace)
    assert [side.label for side in reviewer.view.sides] == [None, None]
    assert not reviewer.view.is_blind
    reviewer.grade_all()
    assert paired_progress(admin, "new", "base", "correctness").finished == 1


def test_a_replaced_answer_takes_no_grade_meant_for_the_old_one(admin, workspace):
    add_runs(admin, 1)
    draw_paired_audit(admin, "new", "base", 1)
    reviewer = PairedReviewer(workspace)
    (old,) = (side for side in reviewer.view.sides if "new" in side.item.case.answer.text)
    import_answers(admin, jsonl(*answers("newer", 1)), "new", "doors", replace=True)
    with pytest.raises(ConflictError, match="replaced"):
        reviewer.grade(old)
    assert sorted(reviewer.grade_all()[0]) == ["pass 0 base", "pass 0 newer"]


def test_from_two_runs_to_the_downloaded_decision(product, page, tmp_path):
    for run, wrong in (("alpha", range(7)), ("omega", ())):
        path = tmp_path / f"{run}.jsonl"
        path.write_bytes(jsonl(*answers(run[-2], 8, wrong)).content)
        product.run("import", "answers", path, "--run", run, "--set", "doors")
    visit(page, f"{product.serve()}/results")
    expect(page.get_by_text("by the judge alone, on 8 of 8")).to_be_visible()
    press(page, "Draw 8 questions")
    card = page.get_by_test_id("paired-card")
    for done in range(8):
        expect(card).to_contain_text(f"{done} of 8 graded")
        texts = card.locator(".formatted").all_inner_texts()
        if done == 1:
            page.reload()
            expect(card.locator(".formatted")).to_have_text(texts)
            assert not re.search("alpha|omega|Judge", card.inner_text())
        page.wait_for_timeout(300)
        # The second key comes before the first is answered.
        for text, keys in zip(texts, ("12", "qw"), strict=True):
            page.keyboard.press(keys[text.startswith("fail")])
    press(page, "See the comparison")
    expect(page.get_by_text("+87.5 points")).to_contain_text("corrected by people on 8 of 8")
    settle(page)
    decision = download(page, "Download").content.decode().partition("</section>")[0]
    assert re.search(r"“omega” is better than “alpha”.*\+87.5 .*corrected by people", decision)
