"""Where a workspace stands, and what is most worth doing next."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from evalcore.domain.messages import Message
from evalcore.domain.roles import Role
from evalcore.domain.text import Language
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import overview, question_lists
from evalcore.store.example import last_id
from evalcore.store.overview import RunCounts, SetCounts
from evalcore.store.question_lists import Wait
from evalcore.workflows.admin import example

# With fewer grades, agreement has an interval too wide to act on.
_FIRST_GRADES = 30


@dataclass(frozen=True, slots=True)
class Step:
    """What to do, and the screen to do it on."""

    text: Message
    screen: str
    query: dict[str, str] = field(default_factory=dict)
    role: Role = "expert"


@dataclass(frozen=True, slots=True)
class Stage:
    """One step of the loop. `instead` is a way to get past it with a file."""

    title: Message
    done: bool
    step: Step
    instead: Step | None = None
    skipped: bool = False


@dataclass(frozen=True, slots=True)
class Overview:
    """`stages` is empty once the team's own work has been round the loop."""

    documents: int
    sets: list[SetCounts]
    runs: list[RunCounts]
    steps: list[Step]
    stages: list[Stage]


@workflow("reviewer")
def stand(caller: Caller, language: Language) -> Overview:
    """Newest first, and with the steps that the caller may take, most urgent first."""
    foreign = example.names_not_in(language)
    with caller.db.read() as sql:
        documents = overview.documents(sql)
        sets = sorted(overview.sets(sql), key=lambda each: each.name in foreign)
        runs = sorted(overview.runs(sql), key=lambda each: each.name in foreign)
        own = overview.after(sql, last_id(sql))
        waiting = question_lists.waiting_counts(sql, caller.name)
    vetting = {
        kind: _vetting_step(kind, name, count)
        for kind, counts in waiting.items()
        for name, count in reversed(counts)
        if name not in foreign
    }
    steps = [step for step in _steps(runs, vetting) if caller.can(step.role)]
    own_sets = [each for each in sets if each.name in own["sets"]]
    own_runs = [each for each in runs if each.name in own["runs"]]
    stages = _stages(bool(own["documents"]), own_sets, own_runs) if caller.can("expert") else []
    return Overview(documents, sets, runs, steps, [] if all(e.done for e in stages) else stages)


def _vetting_step(kind: Wait, name: str, count: int) -> Step:
    values = {"name": name, "count": count}
    match kind:
        case "flagged":
            text = Message(
                "Check the questions that reviewers flagged in “{name}” ({count}).", **values
            )
        case "stale":
            text = Message(
                "Check the stale questions in “{name}” ({count}). They may no longer be true.",
                **values,
            )
        case "rival":
            text = Message("Choose between the rival answers in “{name}” ({count}).", **values)
        case _:
            text = Message("Vet the drafts in “{name}” ({count}).", **values)
    return Step(text, "vet", {"set": name, "show": kind})


def _steps(runs: list[RunCounts], vetting: dict[Wait, Step]) -> Iterator[Step]:
    yield from (vetting[kind] for kind in ("flagged", "stale") if kind in vetting)
    if runs:
        yield from _steps_for(runs[0])
    yield from (vetting[kind] for kind in ("rival", "draft") if kind in vetting)


def _stages(has_documents: bool, sets: list[SetCounts], runs: list[RunCounts]) -> list[Stage]:
    """A stage is skipped once a later one is done, as when a team starts from its answers."""
    furthest = max(runs, key=lambda each: (bool(each.judged), each.graded), default=None)
    run = {"run": furthest.name} if furthest else {}
    first_set = {"set": sets[0].name} if sets else {}
    from_answers = Step(
        Message("Import your system's answers, or its traffic"), "import", {"kind": "answers"}
    )
    stages = [
        Stage(
            Message("Documents"),
            has_documents,
            Step(Message("Add the documents that your system answers from."), "documents"),
            from_answers,
        ),
        Stage(
            Message("Questions"),
            any(each.approved + each.drafts + each.stale for each in sets),
            Step(Message("Write golden questions from your documents."), "draft"),
            Step(Message("Import questions from a file"), "import"),
        ),
        Stage(
            Message("Vet drafts"),
            any(each.approved for each in sets),
            Step(Message("Check each draft against its source, and approve it."), "vet", first_set),
        ),
        Stage(
            Message("Get answers"),
            any(each.answers for each in runs),
            Step(Message("Ask your system the approved questions."), "runs", first_set),
            from_answers,
        ),
        Stage(
            Message("Judge"),
            any(each.judged for each in runs),
            Step(Message("Have a judge rate the answers."), "judge", run),
        ),
        Stage(
            Message("Audit"),
            any(each.judged and each.graded >= min(_FIRST_GRADES, each.answers) for each in runs),
            Step(
                Message(
                    "Grade a random sample, to learn whether the judge is right. Results then "
                    "says how good your system is."
                ),
                "review",
                run | {"mode": "audit"},
            ),
        ),
    ]
    last = max((place for place, each in enumerate(stages) if each.done), default=-1)
    return [
        replace(each, done=place <= last, skipped=place < last and not each.done)
        for place, each in enumerate(stages)
    ]


def _steps_for(run: RunCounts) -> Iterator[Step]:
    query = {"run": run.name}
    if not run.judged:
        yield Step(
            Message("Have a judge rate the answers of “{name}”.", name=run.name), "judge", query
        )
    if run.graded < min(_FIRST_GRADES, run.answers):
        text = Message(
            "Review some answers of “{name}”, to learn whether the judge is right.", name=run.name
        )
        yield Step(text, "review", query, "reviewer")
    if run.judged and run.graded:
        text = Message(
            "See whether to trust the judge on “{name}”, and the true pass rate.", name=run.name
        )
        yield Step(text, "agreement", run.query, "reviewer")
    if run.judged:
        yield Step(
            Message("See where “{name}” goes wrong.", name=run.name), "results", query, "reviewer"
        )
