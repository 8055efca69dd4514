"""The judge that needs no key: wording, numbers and negation, and small models. It is no LLM."""

from collections.abc import Callable, Sequence
from typing import Any

from evalcore.domain.errors import InputError
from evalcore.domain.ratings import Case, Verdict
from evalcore.domain.rubrics import Rubric
from evalcore.domain.text import Language
from evalcore.judges.local import correctness, faithfulness, relevancy
from evalcore.judges.local.findings import Finding
from evalcore.judges.local.rounds import Asking, together
from evalcore.judges.prompts import language_for
from evalcore.models.local import Task, model_name

# Raise this with any change to the rules or the feedback, here or in `lexical`.
_REVISION = 1

_CHECKS: dict[str, tuple[Callable[[Case], Asking[Finding]], tuple[Task, ...]]] = {
    "correctness": (correctness.correctness, ("entailment", "embedding")),
    "faithfulness": (faithfulness.faithfulness, ("entailment", "embedding")),
    "relevancy": (relevancy.relevancy, ("entailment", "embedding", "reranker")),
    "answer_relevancy": (relevancy.answer_relevancy, ("reranker",)),
    "context_relevancy": (relevancy.context_relevancy, ("reranker",)),
}
RUBRICS = tuple(_CHECKS)


def judge(cases: Sequence[Case], rubric: Rubric, language: Language | None = None) -> list[Verdict]:
    """A verdict for each case, which must hold all that the rubric needs.

    Without a `language`, feedback is in the question's, or the answer's if that is all that the
    rubric sees. A verdict does not depend on the other cases of its batch.
    """
    check, _ = _covered(rubric.name)
    findings = together([check(case) for case in cases])
    return [
        finding.verdict(language or language_for(rubric, case))
        for case, finding in zip(cases, findings, strict=True)
    ]


def identity(rubric: str) -> dict[str, Any]:
    """All that decides this rubric's verdicts, beside the language of the feedback."""
    _, tasks = _covered(rubric)
    return {
        "revision": _REVISION,
        "models": {task: model_name(task) for task in tasks},
        "weights": correctness.WEIGHTS if rubric == "correctness" else None,
    }


def _covered(rubric: str) -> tuple[Callable[[Case], Asking[Finding]], tuple[Task, ...]]:
    if rubric not in _CHECKS:
        raise InputError(
            "The local judge cannot rate {rubric}, which needs an LLM. It rates: {rubrics}.",
            rubric=rubric,
            rubrics=", ".join(RUBRICS),
        )
    return _CHECKS[rubric]
