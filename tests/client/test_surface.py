"""What `import evalcore` promises. A name or an argument here can be added, but never changed."""

import inspect
import subprocess
import sys

import pytest

import evalcore

METHODS = {
    "add_task": "kind name people * ids rubrics against instruction due reviewers",
    "agreement": "run_name rubric * judge",
    "audit": "run_name size * against rubrics seed",
    "close": "",
    "close_task": "task_id",
    "compare": "base new * metrics k judge breakdowns similarity",
    "gate": "run_name * baseline minimums maximums judge",
    "import_answers": "rows run_name set_name * random_sample mapping replace header_row sheets",
    "import_documents": "paths * replaces",
    "import_questions": "rows set_name * approve mapping header_row sheets",
    "import_traces": "rows run_name * mask score address mapping",
    "judge": "run_name rubrics * local endpoint model base_url api_key extra_body timeout name "
    "against concurrency per_minute new_prompt sample",
    "questions": "set_name * status held_out",
    "report": "run_name * metrics k judge breakdowns similarity",
    "reviews": "run_name",
    "run": "run_name set_name target * concurrency timeout settings",
    "tasks": "* closed",
}
ERRORS = "AuthenticationError ConflictError Error ForbiddenError InputError NotFoundError WorkError"
OTHERS = "Agreement Comparison Estimate Gate Report Workspace connect open"


def arguments(function):
    found = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p.name for p in found if p.kind is p.KEYWORD_ONLY]
    return " ".join([p.name for p in found if p.name not in named] + ["*"] * bool(named) + named)


def test_the_public_names_and_their_arguments():
    assert set(evalcore.__all__) == {*ERRORS.split(), *OTHERS.split()}
    assert all(getattr(evalcore, name).__doc__ for name in evalcore.__all__)
    assert all(issubclass(getattr(evalcore, name), evalcore.Error) for name in ERRORS.split())
    methods = vars(evalcore.Workspace).items()
    assert {name: arguments(each) for name, each in methods if name[0] != "_"} == METHODS
    assert (arguments(evalcore.open), arguments(evalcore.connect)) == ("folder", "url token")
    assert not hasattr(evalcore, "opne")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import evalcore.cli.main", {"streamlit", "torch", "duckdb", "pandas", "pydantic"}),
        ("from evalcore import *; open().close()", {"streamlit", "torch"}),
    ],
)
def test_importing_loads_nothing_heavy(code, unwanted):
    words = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(words, check=True, capture_output=True, text=True).stdout.split()
    assert unwanted.intersection(loaded) == set()
