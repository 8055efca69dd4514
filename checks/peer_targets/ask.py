"""Ask each system through Evalcore's commands, in one process so that the frameworks load once."""

import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from evalcore.cli.main import app

QUESTION = {"question": "年假有几天？", "golden_answer": "十天", "source_doc": "请假.md"}
BOTH: dict[str, int | None] = {"errors": 0, "mrr@5": 1, "exact_match": 1}
RETRIEVES = BOTH | {"exact_match": None}
TARGETS = {
    "engine.query": BOTH,
    "engine.aquery": BOTH,
    "streaming_engine.query": BOTH,
    "llama_retriever.retrieve": RETRIEVES,
    "qa.invoke": BOTH,
    "ask_chain": BOTH,
    "retriever.invoke": RETRIEVES,
    "store.similarity_search_with_score": RETRIEVES,
    "model.invoke": BOTH | {"mrr@5": None},
    "streaming_engine.aquery": BOTH,
    "stream_chat": BOTH,
    "astream_chat": BOTH,
    "stream_chain": BOTH,
    "astream_chain": BOTH,
    "model.stream": BOTH | {"mrr@5": None},
}


def evalcore(*words: str) -> str:
    with redirect_stdout(io.StringIO()) as printed:
        app(["--workspace", sys.argv[1], *words], standalone_mode=False)
    return printed.getvalue()


def main() -> None:
    questions = Path(sys.argv[1], "questions.jsonl")
    questions.write_text(json.dumps(QUESTION), encoding="utf-8")
    evalcore("import", "questions", str(questions), "--set", "leave", "--approve")
    for name, expected in TARGETS.items():
        evalcore("run", "--set", "leave", "--run", name, "--target", f"systems:{name}")
        metrics = [f"--metric={metric}" for metric in expected]
        report = json.loads(evalcore("report", "--run", name, "--json", *metrics))
        found = {metric: figure["value"] for metric, figure in report["metrics"].items()}
        assert found == expected, (name, found)
        assert report["matched_on"] in ({"source_doc": 1}, {}), (name, report["matched_on"])
        assert bool(report["first_token_ms"]) == ("stream" in name), name
        print(f"ok {name}")


if __name__ == "__main__":
    main()
