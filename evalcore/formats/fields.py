"""From a row's fields, under their own names, to a question or an answer."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from evalcore.domain.answers import Answer, Context
from evalcore.domain.errors import InputError
from evalcore.domain.questions import Evidence, Golden, Origin, Status
from evalcore.domain.ratings import Claim, Outcome, Verdict
from evalcore.domain.rows import (
    AnswerRow,
    QuestionRow,
    RecordedAdjudication,
    RecordedGrade,
    RecordedVerdict,
)
from evalcore.formats import json_rows, values
from evalcore.formats.grids import Row, fold
from evalcore.formats.values import flag, many, name, names, number, text, texts

_T = TypeVar("_T")

UNNAMED = "imported"

_STATUSES: dict[str, Status] = values.spellings(
    {
        "draft": "draft pending 草稿 待审核 未审核",
        "approved": "approved vetted 已通过 通过 已审核 已批准",
        "rejected": "rejected 已拒绝 拒绝 已驳回 驳回 不通过",
        "stale": "stale 已过期 过期 已失效 待复核",
    }
)
_ORIGINS: dict[str, Origin] = values.spellings(
    {
        "user": "user users 用户 真实用户",
        "expert": "expert human 专家 人工",
        "generated": "generated ai llm synthetic 生成 模型生成 自动生成",
        "failure": "failure bad_case 失败案例 坏例",
    }
)
_DIFFICULTIES = values.spellings(
    {"easy": "easy 简单", "medium": "medium 中等", "hard": "hard 困难"}
)
_OUTCOMES: dict[str, Outcome] = {fold(outcome): outcome for outcome in get_args(Outcome)}
_PLAIN_VERDICT = {"judge", "rubric", "label", "feedback"}
# What LangChain, LlamaIndex, Dify and RAGFlow call a passage's text and its document.
_TEXT_KEYS = ("text", "quote", "content", "page_content")
_DOCUMENT_KEYS = ("source_doc", "document_name", "source", "file_name")


class FieldError(Exception):
    """A value that cannot be read. The reader adds its row and column."""

    def __init__(self, field: str, cause: InputError) -> None:
        self.field = field
        self.cause = cause.message


def to_question(row: Row, line: int) -> QuestionRow:
    return QuestionRow(
        _golden(row, _metadata(row["metadata"])),
        key=_read(row, "id", name),
        status=_read(row, "status", lambda value: values.keyword(value, _STATUSES)),
        vetted_by=_read(row, "vetted_by", name),
        vetted_at=_read(row, "vetted_at", values.moment),
        line=line,
    )


def to_answer(row: Row, line: int) -> AnswerRow:
    question_key = _read(row, "id", name)
    second = _read(row, "second_answer", _answer_text)
    rubric = _read(row, "rubric", name) or ("correctness" if second is None else "pairwise")

    def ratings(field: str, read: Callable[[Row, str], _T | None]) -> tuple[_T, ...]:
        found = _read(row, field, lambda value: [read(each, rubric) for each in _objects(value)])
        return tuple(filter(None, found or ()))

    return AnswerRow(
        _golden(row, _read(row, "question_metadata", _metadata) or {}, by_id=bool(question_key)),
        Answer(
            text=_read(row, "answer", _answer_text),
            contexts=_read(row, "contexts", _contexts),
            error=_read(row, "error", _error),
            model=_read(row, "model", name),
            latency_ms=_read(row, "latency_ms", number),
            user_rating=_read(row, "user_rating", values.rating),
            metadata=_metadata(row["metadata"]),
        ),
        question_key=question_key,
        key=_read(row, "answer_id", name),
        second_answer=second,
        verdicts=ratings("verdicts", _verdict),
        grades=ratings("grades", _grade),
        adjudications=ratings("adjudications", _adjudication),
        line=line,
    )


def _read(row: Row, field: str, read: Callable[[Any], _T | None]) -> _T | None:
    if (value := row.get(field)) is None:
        return None
    try:
        return read(value)
    except InputError as error:
        raise FieldError(field, error) from error


def _golden(row: Row, metadata: Row, *, by_id: bool = False) -> Golden:
    """An answer may give its question `by_id` alone, and the question's text is then empty."""
    question = _read(row, "question", text) or ""
    if not question or question.isspace():
        if not by_id:
            raise FieldError("question", InputError("The question is empty."))
        question = ""
    return Golden(
        question,
        golden_answers=_read(row, "golden_answer", texts) or (),
        source_docs=_read(row, "source_doc", names) or (),
        evidence=_read(row, "evidence", _evidence) or (),
        categories=_read(row, "category", names) or (),
        difficulty=_read(row, "difficulty", _difficulty),
        origin=_read(row, "origin", _origin),
        answerable=_read(row, "answerable", flag) is not False,
        held_out=bool(_read(row, "held_out", flag)),
        review_by=_read(row, "review_by", values.day),
        metadata=metadata,
    )


def _difficulty(value: Any) -> str | None:
    """A team may have levels of its own, so only ours are spelt one way."""
    level = name(value)
    return level and _DIFFICULTIES.get(fold(level), level)


def _origin(value: Any) -> Origin | None:
    return values.keyword(value, _ORIGINS)


def _answer_text(value: Any) -> str:
    """A system that names several things sometimes gives them as a list."""
    return "\n".join(texts(value)) if isinstance(value, list) else text(value)


def _error(value: Any) -> str | None:
    if isinstance(value, dict):
        value = value and (value.get("message") or json_rows.dump(value))
    written = "\n".join(texts(value or None))
    return None if values.is_negative(written) else written


def _passage(value: Any) -> tuple[str, str | None]:
    if not isinstance(value, dict):
        return text(value), None
    if "text" in value and "source_doc" in value:
        return text(value["text"]), name(value["source_doc"])
    if isinstance(value.get("metadata"), dict):
        value = value["metadata"] | value
    passage = next((value[key] for key in _TEXT_KEYS if key in value), None)
    document = next((value[key] for key in _DOCUMENT_KEYS if key in value), None)
    if passage is None and document is None:
        raise InputError("A passage needs “text” or “quote”.")
    return text(passage), name(document)


def _evidence(value: Any) -> tuple[Evidence, ...]:
    return tuple(Evidence(*passage) for passage in map(_passage, many(value)) if passage[0].strip())


def _contexts(value: Any) -> tuple[Context, ...] | None:
    if isinstance(value, str) and not value.strip():
        return None
    return tuple([Context(*_passage(each)) for each in many(value)])


def _object(value: Any) -> Row:
    if not isinstance(value, dict):
        raise InputError("An object is expected, not “{value}”.", value=str(value)[:80])
    return value


def _metadata(value: Any) -> Row:
    return _object(json_rows.without_infinity(value))


def _objects(value: Any) -> list[Row]:
    return [_object(each) for each in many(value)]


def _verdict(each: Row, rubric: str) -> RecordedVerdict:
    label = name(each.get("label"))
    if label is not None and each.keys() <= _PLAIN_VERDICT:
        verdict = Verdict(label, text(each.get("feedback")))
    else:
        verdict = _detailed_verdict(each, label)
    judge = name(each.get("judge")) or UNNAMED
    return RecordedVerdict(judge, name(each.get("rubric")) or rubric, verdict)


def _detailed_verdict(each: Row, label: str | None) -> Verdict:
    outcome = values.keyword(each.get("outcome"), _OUTCOMES)
    if label is not None:
        outcome = "scored"
    elif outcome in (None, "scored"):
        outcome = "inconsistent" if each.get("reason") == "inconsistent" else "unreadable"
    return Verdict(
        label,
        feedback=text(each.get("feedback")),
        outcome=outcome,
        reason=text(each.get("reason")) or None,
        score=number(each.get("score")),
        confidence=number(each.get("confidence")),
        claims=tuple(map(_claim, _objects(each.get("claims")))),
    )


def _claim(each: Row) -> Claim:
    context = number(each.get("context"))
    return Claim(
        text(each.get("text")),
        supported=bool(flag(each.get("supported"))),
        context=None if context is None else int(context),
        quote=text(each.get("quote")) or None,
    )


def _grade(each: Row, rubric: str) -> RecordedGrade | None:
    if (label := _label(each)) is None:
        return None
    return RecordedGrade(
        name(each.get("reviewer")) or UNNAMED,
        name(each.get("rubric")) or rubric,
        label,
        blind=bool(flag(each.get("blind"))),
        note=text(each.get("note")),
        causes=names(each.get("causes")),
    )


def _adjudication(each: Row, rubric: str) -> RecordedAdjudication | None:
    if (label := _label(each)) is None:
        return None
    reviewer = name(each.get("reviewer")) or UNNAMED
    return RecordedAdjudication(
        reviewer, name(each.get("rubric")) or rubric, label, text(each.get("reason"))
    )


def _label(each: Row) -> str | None:
    """A null label is a grade not yet given, but a missing one is a mistake in the file."""
    if "label" not in each:
        raise InputError("A grade needs a “label”.")
    return name(each["label"])
