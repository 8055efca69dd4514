"""From `make run` in a fresh clone to the first page: `python -m benchmarks.first_start`.

No package is cached, so the time depends on the index that pip is set to use.
"""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.chromium import chromium, new_page
from tests.support.product import answers, free_port, wait_for


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        clone, port = Path(scratch, "clone"), free_port()
        subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[1], clone], check=True)
        folders = ("EVALCORE_WORKSPACE", "UV_CACHE_DIR", "PIP_CACHE_DIR")
        env = os.environ | {name: str(Path(scratch, name)) for name in folders}
        env["STREAMLIT_SERVER_PORT"] = str(port)
        page, url, started = new_page(browser), f"http://127.0.0.1:{port}", time.perf_counter()
        with subprocess.Popen(
            ["make", "run"], cwd=clone, env=env, stdout=subprocess.DEVNULL, start_new_session=True
        ) as make:
            try:
                wait_for(lambda: make.poll() is not None or answers(f"{url}/_stcore/health"), 1800)
                page.goto(url)
                page.get_by_role("heading", name="What to do next").wait_for()
                print(f"make run, to the first page: {time.perf_counter() - started:.0f} s")
            finally:
                os.killpg(make.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
