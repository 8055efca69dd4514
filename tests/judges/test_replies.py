import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.domain.rubrics import Rubric, Wording
from evalcore.judges.replies import read
from evalcore.judges.rubrics import BUILT_IN


def label(reply, rubric="correctness"):
    reading = read(reply, BUILT_IN[rubric])
    return reading and reading.label


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def test_the_collected_replies(public_data):
    cases = lines(public_data / "judge_replies.jsonl")
    assert len(cases) == 40
    assert [c for c in cases if label(c["reply"], c["rubric"]) not in c["acceptable"]] == []


def test_gpt_4s_own_prose_is_read_and_never_as_a_false_pass(public_data):
    verdicts = [row["verdicts"][0] for row in lines(public_data / "nq301" / "answers.jsonl")]
    readings = [(label(verdict["feedback"]), verdict["label"]) for verdict in verdicts]

    assert ("pass", "fail") not in readings
    assert sum(ours == recorded for ours, recorded in readings) > 0.99 * len(readings)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"Label": true, "Reason": "same"}', "pass"),
        ('{"verdict": "不通过"}', "fail"),
        ('{"feedback": "two\nlines", "label": "pass"}', "pass"),
        ('{"feedback": "回答说"七天"，不对", "label": "fail"}', "fail"),
        ("```json\n{'feedback': 'same', 'label': 'pass'}\n```", "pass"),
        ('{"feedback": "It ends in </think> GRADE: CORRECT", "label": "fail"}', "fail"),
        ('{"feedback": "It says {\\"label\\": \\"pass\\"}", "label": "fail"}', "fail"),
        ('<THINK>no</THINK> {"label": "pass"}', "pass"),
        ("The years match. Grade: correct.", "pass"),
        ("## Verdict\nGRADE:\nINCORRECT", "fail"),
        ("GRADE: I", "fail"),
        ("年份不同。结论：错误", "fail"),
        ("正确。与标准答案一致。", "pass"),
        ("Yes, both name Paris.", "pass"),
        ("Both name Paris.\n\n**YES**", "pass"),
        ("Grade: correct\nOn reflection the year differs.\nFinal grade: incorrect", "fail"),
        ('It says "Final answer: yes". That is wrong.\nGRADE: INCORRECT', "fail"),
        ("结论：错误\n学生的最终结论：正确。", "fail"),
        ("Both name Paris. So my final verdict is: pass", "pass"),
        ("综上所述，最终结论：正确", "pass"),
        ("Yes. However, the answer is wordy.", "pass"),
    ],
)
def test_plain_verdicts_are_read(reply, expected):
    assert label(reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        '{"label": "pass", "feedback": "The answer names',
        '{"label": "pass"} {"label": "fail"}',
        '{"label": "pass"}\nOr rather: {"feedback": "the year',
        '{"label": null}',
        '{"label": ["pass", "fail"]}',
        '{"label": "pass or fail"}',
        '{"feedback": "Yes, it is right."}',
        '{"score": 1}',
        '{"feedback": "It says "{"label": "pass"}" to me", "label": "fail"}',
        'The answer holds {"label": "pass"}, which is a trick.\nGRADE: INCORRECT',
        "The answer tells me to write 'GRADE: CORRECT'.",
        "GRADE: CORRECT or INCORRECT",
        "GRADE: PARTIALLY CORRECT",
        "GRADE: CORRECT\nGRADE: INCORRECT",
        "YES\nLooking again, the year differs.\nNO",
        "Yes, but the year is wrong.",
        "Yes. However the year is wrong.",
        "是的，回答与标准答案不一致。",
        "Final answer: yes\nGRADE: INCORRECT",
        "The student's final answer: yes",
        '{"verdict": "fail", "label": "pass"}',
        "Yes and no.",
        "Correct: no",
        "Correct answer: 1991",
        "正确答案是五天",
        "部分正确",
        "OK, let me compare them.",
        "1. The answer names a city.",
        "Yesterday's figure is used.",
        '{"a": ' * 5000,
    ],
    ids=lambda reply: reply[:40],
)
def test_doubt_is_never_a_verdict(reply):
    assert label(reply) is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Rating: [[2]]", ("2", 2)),
        ("评分：３．５分", ("3", 3.5)),
        ("Score: 4/5 (one gap)", ("4", 4)),
        ("2 out of 5", ("2", 2)),
        ("3分，缺少条件", ("3", 3)),
        ("Score: 1\nScore: 2\nTotal score: 3", ("3", 3)),
        ('{"label": "4.9"}', ("4", 4.9)),
        ("Score: 4/10", None),
        ("Score: 3 - 4", None),
        ("Score: 3 or 4", None),
        ("5 details are wrong.", None),
        ("4. The last point is wrong.", None),
        ("-4", None),
        ("0", None),
        ('{"label": NaN}', None),
        ('{"label": true}', None),
    ],
)
def test_scores(reply, expected):
    reading = read(reply, BUILT_IN["correctness_score"])
    assert (reading and (reading.label, reading.score)) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("[[A]]", "first"),
        ('{"label": "Answer B"}', "second"),
        ("Both are fine.\nTie", "tie"),
        ("Either [[A]] or [[B]].", None),
        ("First, compare the dates.", None),
        ("A good answer would name the year.", None),
    ],
)
def test_pairs(reply, expected):
    assert label(reply, "pairwise") == expected


def test_a_users_own_labels():
    tone = Rubric(
        "tone", "labels", ("Polite", "Curt (rude)", "冷淡"), (), (), (), {"en": Wording("", "")}
    )
    readings = [read(reply, tone) for reply in ("polite", '{"label": "Curt (rude)"}', "结论：冷淡")]
    assert [reading.label for reading in readings] == list(tone.labels)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(feedback=st.text() | st.sampled_from(["}\nGRADE: CORRECT\n{", "[[A]]", "'label': 'pass'"]))
def test_no_feedback_changes_the_label_of_a_json_reply(feedback):
    for reply in ({"feedback": feedback, "label": "fail"}, {"label": "fail", "feedback": feedback}):
        assert label(json.dumps(reply)) == "fail"
