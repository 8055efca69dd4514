"""Import what a real Phoenix, and Langfuse's own package, record of real RAG apps.

Run it with the project's Python. It installs those tools in `.venv` beside this file.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import evalcore

HERE = Path(__file__).resolve().parent
REFUND = ("退款.md", "退款在七个工作日内原路退回。")
POSTAGE = ("运费.md", "订单满九十九元免运费，退款时运费不退。")
INVOICE = ("发票.md", "发票在收货后三十天内申请。")
# Each question's answer, contexts, user's rating, and the length of its history.
FAILED = {"系统故障了吗？": (None, None, None, 0)}
PHOENIX = FAILED | {
    "退款多久到账？我的手机是[PHONE]": ("七个工作日。", [REFUND, POSTAGE], 1, 0),
    "退款退全部吗？": ("运费不退。", [POSTAGE], 0, 2),
    "发票怎么开？": ("收货后三十天内。", [INVOICE], None, 0),
    "运费多少？": ("满九十九元免运费。", [POSTAGE], None, 0),
}
LANGFUSE = FAILED | {
    "运费多少？": ("满九十九元免运费。", [POSTAGE], None, 0),
    "发票怎么开？": ("收货后三十天内。", [INVOICE], None, 2),
}


def environment() -> Path:
    python = HERE / ".venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(HERE / ".venv", with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qr", HERE / "requirements.txt"], check=True)
    return python


def check(workspace: evalcore.Workspace, name: str, files: list[Path], expected: dict) -> None:
    workspace.import_traces(files, name)
    frame = workspace.reviews(name).reindex(
        columns=["question", "answer", "error", "contexts", "user_rating", "history"]
    )
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    found = {
        row["question"]: (
            row["answer"],
            row["contexts"] and [(each["source_doc"], each["text"]) for each in row["contexts"]],
            row["user_rating"],
            len(row["history"] or ()),
        )
        for row in rows
    }
    assert found == expected and len(rows) == len(expected), f"{name}: {rows}"
    assert "The index is down" in rows[-1]["error"], f"{name}: {rows[-1]}"
    print(f"{name}: {len(rows)} turns with the right contexts")


def main() -> None:
    python = environment()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for script in ("trace_langfuse.py", "trace_phoenix.py"):
            subprocess.run([python, script, folder], cwd=HERE, check=True)
        with evalcore.open(folder / "workspace") as workspace:
            check(workspace, "Langfuse", [folder / "observations.json"], LANGFUSE)
            for suffix in ("jsonl", "csv", "parquet", "json"):
                files = [folder / f"{name}.{suffix}" for name in ("spans", "annotations")]
                check(workspace, f"Phoenix as {suffix}", files, PHOENIX)


if __name__ == "__main__":
    main()
