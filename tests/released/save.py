"""Save a workspace in today's format, with something in every table, for later releases to open."""

import json
import lzma
import tempfile
from dataclasses import replace
from pathlib import Path

from evalcore.domain.files import File
from evalcore.domain.reviews import Entry
from evalcore.domain.rubrics import Instructions
from evalcore.judges.rubrics import BUILT_IN
from evalcore.runtime.caller import Caller
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DATABASE_FILE
from evalcore.sources.prompts import Brief
from evalcore.store import migrate
from evalcore.workflows.accounts import accounts
from evalcore.workflows.admin import example
from evalcore.workflows.improvement import refitting, trials
from evalcore.workflows.judging import rubric_edits
from evalcore.workflows.models import endpoints
from evalcore.workflows.questions import leaks, proposed_answers
from evalcore.workflows.reports import trend
from evalcore.workflows.review import adjudication, audits, grading, paired_audits
from evalcore.workflows.review.queues import Selection
from evalcore.workflows.review.review_session import open_session
from evalcore.workflows.runs import systems
from evalcore.workflows.sourcing import generation, logs
from evalcore.workflows.tasks import api
from evalcore.workflows.transfer import trace_import
from tests.released.contents import FOLDER, contents, migration_hashes
from tests.support.judging import add_run, brief_or_wordy, finished, judged
from tests.support.llm_server import LLMServer, verdict
from tests.support.traffic import langfuse

SET, RUN = "Example handbook", "handbook-v2"


def fill(caller, llm):
    example.load_if_new(caller)
    accounts.add_account(caller, caller.name, "admin")
    accounts.add_token(caller, "ci")
    endpoints.save_endpoint(caller, "llm", llm.endpoint)

    rubric_edits.create_rubric(caller, replace(BUILT_IN["correctness"], name="own"))
    trials.try_edit(caller, RUN, BUILT_IN["answer_relevancy"], Instructions(), "llm")
    judged(caller, "llm", RUN, rubrics=("own",))
    audits.draw_audit(caller, RUN, 10, "own", seed=1)
    session = open_session(caller, Selection(RUN, "own", mode="audit"))
    session.resume(caller, None)
    for name, label in (("reviewer-1", "pass"), ("reviewer-2", "fail")):
        entry = Entry(name, session.item_id, label, "A note.", ("incomplete",), 3.0)
        grading.save_grade(replace(caller, name=name), session.scope, entry)
    adjudication.adjudicate(caller, RUN, "own", session.item_id, "pass", "A reason.")

    add_run(caller, map(brief_or_wordy, range(12)), "brief", "Stages")
    finished(caller, refitting.start_refit(caller, "brief", "correctness"))
    refitting.adopt_kept(caller, refitting.kept_proposal(caller, "brief", "correctness"))

    finished(caller, systems.start_run(caller, "baseline", SET, {"kind": "baseline"}))
    trend.pin_baseline(caller, session.scope.run.set_id, "baseline")
    with caller.db.read() as sql:
        question_id = session.scope.item(sql, session.item_id).question_id
    proposed_answers.propose(caller, question_id, "A rival answer.")
    asked = File("log.txt", b"How long is the leave?\nWho pays for the hotel?\n")
    log = logs.import_log(caller, asked.name, logs.preview(caller, asked))
    logs.settle(caller, log, logs.ranked(caller, log)[0], "dismissed")
    finished(caller, leaks.start_check(caller, SET, asked))
    draft = {"question": "Is there a gym?", "answer": "No."}
    llm.script = lambda request: json.dumps({"questions": [draft | {"sources": [1]}]})
    order = generation.Order(SET, ("Leave.md",), ("unanswerable",), Brief(1, True, {}), 1)
    finished(caller, generation.generate(caller, order, "llm"))

    long_context = {"question": "Is it kept?", "answer": "Yes.", "contexts": ["It is kept. " * 40]}
    add_run(caller, [long_context], "long", "Long")
    paired_audits.draw_paired_audit(caller, RUN, "handbook-v1", 5, seed=1)
    trace_import.import_traces(caller, langfuse(), "live")
    llm.script = lambda _: verdict("2")
    judged(caller, "llm", "live", rubrics=("answer_relevancy",), sample=2)
    api.add_task(caller, "grade", "live", (caller.name,), ("t2",), instruction="An instruction.")
    api.add_task(caller, "vet", SET, (caller.name,))


def main():
    name = migrate.pending([])[-1].stem
    with tempfile.TemporaryDirectory() as scratch, LLMServer(lambda _: verdict("pass")) as llm:
        with Workspace(Path(scratch)) as workspace:
            caller = Caller(workspace, "admin-1", "admin")
            fill(caller, llm)
            found = {"migrations": migration_hashes(), "contents": contents(caller)}
        database = (Path(scratch) / DATABASE_FILE).read_bytes()
    (FOLDER / f"{name}.duckdb.xz").write_bytes(lzma.compress(database))
    (FOLDER / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(found).encode()))
    print(name, found["contents"]["rows"])


if __name__ == "__main__":
    main()
