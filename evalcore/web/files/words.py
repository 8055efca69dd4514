"""What screens call the fields of a row, and the formats of a file."""

from evalcore.domain.messages import Message
from evalcore.formats.peers import PEERS
from evalcore.web.i18n import plain

_FIELDS = {
    "question": Message("Question"),
    "golden_answer": Message("Golden answer"),
    "id": Message("Question id"),
    "source_doc": Message("Source document"),
    "evidence": Message("Evidence"),
    "category": Message("Category"),
    "difficulty": Message("Difficulty"),
    "origin": Message("Origin"),
    "answerable": Message("Answerable"),
    "held_out": Message("Held out"),
    "review_by": Message("Review by"),
    "status": Message("Status"),
    "vetted_by": Message("Vetted by"),
    "vetted_at": Message("Vetted at"),
    "answer": Message("The system's answer"),
    "answer_id": Message("Answer id"),
    "contexts": Message("Retrieved contexts"),
    "second_answer": Message("Second answer of a pair"),
    "error": Message("The system's error"),
    "model": Message("Model"),
    "latency_ms": Message("Latency (ms)"),
    "user_rating": Message("User's rating"),
    "verdict": Message("Judge's verdict"),
    "feedback": Message("Judge's feedback"),
    "judge": Message("Judge's name"),
    "grade": Message("Reviewer's grade"),
    "reviewer": Message("Reviewer's name"),
    "note": Message("Reviewer's note"),
    "blind": Message("Graded blind"),
    "rubric": Message("Rubric"),
    "verdicts": Message("Verdicts (a list)"),
    "grades": Message("Grades (a list)"),
    "adjudications": Message("Adjudications (a list)"),
    "question_metadata": Message("The question's metadata"),
    "not_given": Message("Answers not given"),
    "metadata": Message("Keep as metadata"),
    "ignore": Message("Leave out"),
}
_FORMATS = {
    "jsonl": Message("JSONL, for scripts"),
    "xlsx": Message("Excel workbook"),
    "csv": Message("CSV, which Excel opens too"),
}


def field_name(field: str) -> str:
    return plain(_FIELDS[field])


def format_name(format: str) -> str:
    return plain(_FORMATS[format]) if format in _FORMATS else PEERS[format].title
