"""Run real LlamaIndex and LangChain systems as targets of `evalcore run`.

Run it with the project's Python. It installs those frameworks in `.venv` beside this file, which
also sees the project's packages, since a target runs in the same process as Evalcore.
"""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent


def environment() -> Path:
    folder = HERE / ".venv"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    venv.create(folder)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    project = f"{HERE.parents[1]}\n{sysconfig.get_path('purelib')}\n"
    (packages / "project.pth").write_text(project, encoding="utf-8")
    install = ["install", "--quiet", "--no-compile", "-r", str(HERE / "requirements.txt")]
    subprocess.run([python, "-m", "pip", *install], check=True)
    return python


def main() -> None:
    python = environment()
    with tempfile.TemporaryDirectory() as workspace:
        subprocess.run([python, "ask.py", workspace], cwd=HERE, check=True)


if __name__ == "__main__":
    main()
