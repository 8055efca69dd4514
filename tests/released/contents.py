"""What a workspace holds, as its users would get it out."""

from pathlib import Path

from evalcore.domain.digests import digest
from evalcore.store import migrate
from evalcore.workflows import catalogue, documents, exports
from evalcore.workflows.agreement import measure_agreement
from evalcore.workflows.runs.report import report_run
from tests.support.invariants import rows_by_table
from tests.support.rows import rows_of

FOLDER = Path(__file__).parent


def migration_hashes():
    return {path.stem: digest(path.read_text(encoding="utf-8")) for path in migrate.pending([])}


def contents(caller):
    runs = [run.name for run in catalogue.list_runs(caller)]
    return {
        "documents": documents.document_texts(caller),
        "sets": {
            each.name: rows_of(exports.export_questions(caller, each.name, "all").file.content)
            for each in catalogue.list_sets(caller)
        },
        "runs": {run: rows_of(exports.export_reviews(caller, run).file.content) for run in runs},
        "confusion": measure_agreement(caller, "handbook-v1").confusion,
        "hit_rate": report_run(caller, "baseline", metrics=["hit_rate@5"])
        .metrics["hit_rate@5"]
        .value,
        "rubrics": dict.fromkeys(catalogue.list_rubrics(caller)),
        "rows": rows_by_table(caller.db),
    }
