from evalcore.domain.tasks import Terms, Work
from evalcore.workflows.tasks.giving import give
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.exports import export_reviews
from tests.support.rows import jsonl, rows_of


def row(number, verdict="pass", *, rubric="correctness", blind=None, assisted=None, **fields):
    """Answer `a<number>` to a question of its own. Grades are {reviewer: label}."""
    grades = [
        {"reviewer": name, "rubric": rubric, "label": label, "blind": given is blind}
        for given in (blind, assisted)
        for name, label in (given or {}).items()
    ]
    said = {"judge": "judge", "rubric": rubric, "label": verdict, "feedback": f"feedback-{number}"}
    return {
        "id": f"q{number}",
        "answer_id": f"a{number}",
        "question": f"How many days does rule {number} allow?",
        "golden_answer": f"{number} days",
        "answer": f"{number} days",
        "verdicts": [] if verdict == "unjudged" else [said],
        "grades": grades,
        **fields,
    }


def load(admin, rows, run="run", **options):
    import_answers(admin, jsonl(*rows), run, **options)


def exported(admin, run="run"):
    return {each["answer_id"]: each for each in rows_of(export_reviews(admin, run).file.content)}


def grades_of(exported_row):
    return [(g["reviewer"], g["label"], g["blind"]) for g in exported_row.get("grades", [])]


def assign(caller, plan):
    """Give a task to grade the whole run."""
    return give(caller, Work("grade", run="run", rubrics=("correctness",)), Terms(plan))
