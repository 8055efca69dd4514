"""Run real LlamaIndex and LangChain systems as targets of `evalcore run`.

It installs them with Evalcore, but not its local models, in `.venv` beside this file.
"""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
QUESTION = {"question": "年假有几天？", "golden_answer": "十天", "source_doc": "请假.md"}
BOTH = {"errors": 0, "mrr@5": 1, "exact_match": 1}
RETRIEVES = {"errors": 0, "mrr@5": 1, "exact_match": None}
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
}


def environment() -> Path:
    folder = HERE / ".venv"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    wanted = ["-r", str(HERE / "requirements.txt"), "--editable", str(HERE.parents[1])]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
    return python


def main() -> None:
    python = environment()
    with tempfile.TemporaryDirectory() as scratch:

        def evalcore(*words: str) -> bytes:
            command = [str(python), "-m", "evalcore", "--workspace", scratch, *words]
            return subprocess.run(command, cwd=HERE, check=True, stdout=subprocess.PIPE).stdout

        questions = Path(scratch, "questions.jsonl")
        questions.write_text(json.dumps(QUESTION), encoding="utf-8")
        evalcore("import", "questions", str(questions), "--set", "leave", "--approve")
        for name, expected in TARGETS.items():
            evalcore("run", "--set", "leave", "--run", name, "--target", f"systems:{name}")
            metrics = [f"--metric={metric}" for metric in expected]
            report = json.loads(evalcore("report", "--run", name, "--json", *metrics))
            found = {metric: figure["value"] for metric, figure in report["metrics"].items()}
            assert found == expected, (name, found)
            assert report["matched_on"] in ({"source_doc": 1}, {}), (name, report["matched_on"])
            print(f"ok {name}")


if __name__ == "__main__":
    main()
