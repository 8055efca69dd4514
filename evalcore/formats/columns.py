"""Which field each column holds, going by the headers that people type."""

from collections.abc import Mapping, Sequence
from typing import Literal

from evalcore.domain.errors import InputError
from evalcore.formats.grids import bare, fold
from evalcore.formats.values import spellings

Kind = Literal["questions", "answers"]

METADATA = "metadata"
IGNORE = "ignore"

# Each field with its other names, the likeliest first.
_GOLDEN = {
    "question": "query user_input input questions question_text prompt q "
    "问题 标准问题 用户问题 问题内容 问题描述 测试问题 提问 题目 問題",
    "golden_answer": "golden_answers gold_answer expected_answer reference_answer ground_truth "
    "ground_truths expected_output reference correct_answer standard_answer ideal expected "
    "标准答案 参考答案 正确答案 期望答案 预期答案 标准回答 標準答案 參考答案",
    "id": "question_id qid query_id 编号 问题编号 问题id 編號",
    "source_doc": "source_docs source_document source_documents source_file document doc "
    "来源文档 来源文件 参考文档 文档 文档名称 出处 來源文檔",
    "evidence": "quote reference_contexts reference_context 依据 原文 原文依据 引文 依據",
    "category": "categories 分类 类别 问题分类 问题类别 分類 類別",
    "difficulty": "难度 難度",
    "origin": "问题来源",
    "answerable": "可回答 是否可回答 能否回答",
    "held_out": "holdout 留出 是否留出",
    "review_by": "review_date 复核日期 复审日期 复核期限",
}
_VETTING = {"status": "状态 审核状态 狀態", "vetted_by": "审核人", "vetted_at": "审核时间"}
_ANSWER = {
    "answer": "model_answer system_answer generated_answer actual_answer predicted_answer "
    "rag_answer ai_answer llm_answer bot_answer model_response model_output "
    "prediction response actual_output output 模型回答 系统回答 实际回答 模型答案 系统答案 "
    "生成答案 ai回答 ai答案 rag回答 rag答案 大模型回答 机器人回答 模型回复 模型输出 回答 答案",
    "answer_id": "回答编号 回答id",
    "contexts": "retrieved_contexts retrieval_context context 检索内容 检索结果 召回内容 上下文",
    "second_answer": "第二个回答",
    "error": "错误 错误信息",
    "model": "模型",
    "latency_ms": "",
    "user_rating": "用户评分",
    "verdict": "judge_verdict 裁判结论",
    "feedback": "judge_feedback 裁判反馈 裁判理由",
    "judge": "裁判",
    "grade": "human_grade human_label 人工评分 人工标注",
    "reviewer": "annotator 评审人 评审员 评分人 标注人",
    "note": "评审备注",
    "blind": "盲评",
    "rubric": "评分标准",
    "verdicts": "",
    "grades": "",
    "adjudications": "",
    "question_metadata": "",
    "not_given": "",
}
_NAMES: dict[Kind, dict[str, str]] = {"questions": _GOLDEN | _VETTING, "answers": _GOLDEN | _ANSWER}
_SPELLINGS = {
    kind: spellings({field: f"{field} {others}" for field, others in names.items()})
    for kind, names in _NAMES.items()
}
# These mean something only beside a column of labels.
_BESIDE = {
    "feedback": {"verdict"},
    "judge": {"verdict"},
    "reviewer": {"grade"},
    "note": {"grade"},
    "blind": {"grade"},
    "rubric": {"verdict", "grade"},
}
# Several columns may hold these: one a judge, a reviewer, an accepted answer or a context.
REPEATABLE = {METADATA, IGNORE, "verdict", "grade", "golden_answer", "category", "contexts"}

FIELDS = {kind: (*names, METADATA, IGNORE) for kind, names in _NAMES.items()}
HEADERS = (*_SPELLINGS["questions"], *_SPELLINGS["answers"])
QUESTION_HEADERS = ("question", *_GOLDEN["question"].split())


def propose(headers: Sequence[str], kind: Kind, given: Mapping[str, str]) -> dict[str, str]:
    """Each column's field: as `given`, else as its header says, else metadata."""
    fields = dict(given)
    known = _SPELLINGS[kind]
    golden = _plain_answer(headers, kind)
    ranks = {word: rank for rank, word in enumerate(known)}

    def rank(header: str) -> tuple[int, bool]:
        word = bare(header)
        return len(ranks) if header == golden else ranks.get(word, 0), fold(header) != word

    for header in sorted(headers, key=rank):
        field = "golden_answer" if header == golden else known.get(bare(header))
        if kind == "questions" and bare(header) == "context":
            field = "evidence"
        if field and header not in fields and field not in fields.values():
            fields[header] = field
    for header in headers:
        if kind == "answers" and header.partition(".")[0] == "final":
            fields.setdefault(header, IGNORE)
        needs = _BESIDE.get(fields.get(header, ""))
        if needs and needs.isdisjoint(fields.values()):
            del fields[header]
    return {header: fields.get(header, METADATA) for header in headers}


def resolve(mapping: Mapping[str, str], headers: Sequence[str], kind: Kind) -> dict[str, str]:
    """The user's mapping, with each column spelt as in the file."""
    folded = {fold(header): header for header in headers}
    resolved: dict[str, str] = {}
    for column, field in mapping.items():
        if column not in headers and fold(column) not in folded:
            raise InputError(
                "There is no column “{column}”. The columns are: {columns}.",
                column=column,
                columns=listed(headers),
            )
        if field not in FIELDS[kind]:
            raise InputError(
                "“{value}” is not one of: {choices}.", value=field, choices=", ".join(FIELDS[kind])
            )
        if field in resolved.values() and field not in REPEATABLE:
            raise InputError("Only one column can be read as “{field}”.", field=field)
        resolved[column if column in headers else folded[fold(column)]] = field
    return resolved


def is_known(header: str) -> bool:
    return bare(header) in _SPELLINGS["answers"]


def listed(headers: Sequence[str]) -> str:
    return ", ".join(header[:40] for header in headers[:20])


def _plain_answer(headers: Sequence[str], kind: Kind) -> str | None:
    """The column headed just "answer", if that is the golden answer and not the system's."""
    words = {bare(header): header for header in headers}
    plain = next((words[w] for w in ("answer", "answers", "答案", "回答") if w in words), None)
    others = {_SPELLINGS["answers"].get(word) for word in words if words[word] != plain}
    if "golden_answer" in others:
        return None
    if "answer" in others and not (plain and bare(plain) == "回答"):
        return plain
    about_a_run = words.keys() & {"answerid", "contexts", "retrievedcontexts", "verdicts", "grades"}
    return plain if kind == "questions" and not about_a_run else None
