"""A command that is stopped stops its work, and says what became of it."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from evalcore.runtime.job_runner import Progress
from evalcore.workflows.transfer import answer_import, import_job
from tests.support.llm_server import LLMServer, verdict
from tests.support.product import Product, wait_for
from tests.support.rows import jsonl

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")


def answers(folder, count):
    rows = ({"question": f"Q{n}", "golden_answer": "x", "answer": "y"} for n in range(count))
    (path := folder / "answers.jsonl").write_bytes(jsonl(*rows).content)
    return path


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopping")
    with Product(folder / "workspace") as product:
        product.serve()
        product.run("import", "answers", answers(folder, 500), "--run", "r")
        yield product


@pytest.mark.parametrize("how", ["SIGTERM", "a closed terminal"])
def test_the_servers_job_stops_with_its_command(served, how):
    import fcntl
    import termios

    window, terminal = os.openpty()
    with LLMServer(lambda _: time.sleep(0.05) or verdict("pass")) as llm:
        words = f"judge --run r --model m --base-url {llm.url} --concurrency 1".split()
        judging = subprocess.Popen(
            [*served.words, *words],
            stderr=terminal,
            env=os.environ | {"CI": ""},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),  # noqa: PLW1509
        )
        os.close(terminal)
        wait_for(lambda: len(llm.requests) > 2)
        judging.terminate() if how == "SIGTERM" else os.close(window)
        assert judging.wait(60) != 0
        if how == "SIGTERM":
            assert b"Cancelled." in b"".join(iter(lambda: read(window), b""))
            os.close(window)
        asked = len(llm.requests)
        time.sleep(0.5)
        assert len(llm.requests) <= asked + 1 < 500


def read(window):
    try:
        return os.read(window, 65536)
    except OSError:
        return b""


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def test_ctrl_c_amid_a_servers_import_stops_it(served, command, tmp_path, monkeypatch):
    from evalcore.client.remote import Remote

    def post(remote, url, send=Remote.post, **options):
        if url.endswith("/import"):
            press_ctrl_c()
        return send(remote, url, **options)

    (tmp_path / "served").symlink_to(served.folder)
    monkeypatch.setattr(Remote, "post", post)
    said = command("import", "answers", answers(tmp_path, 30_000), "--run", "big", expect=1).stderr
    assert said.endswith("Cancelled. Nothing was imported.\n")
    assert "no run named" in command("export", "reviews", "--run", "big", expect=2).stderr


@pytest.mark.parametrize("is_saved", [False, True])
def test_ctrl_c_says_whether_an_import_was_saved(command, tmp_path, monkeypatch, is_saved):
    heard = threading.Event()

    def cancel(progress, original=Progress.cancel):
        original(progress)
        heard.set()

    def after_ctrl_c(function):
        def wrapped(*arguments, **options):
            if not heard.is_set():
                press_ctrl_c()
                assert heard.wait(60)
            return function(*arguments, **options)

        return wrapped

    monkeypatch.setattr(Progress, "cancel", cancel)
    # The result is built after the commit.
    module, name = (answer_import, "ImportedAnswers") if is_saved else (import_job, "reached")
    monkeypatch.setattr(module, name, after_ctrl_c(getattr(module, name)))
    said = command("import", "answers", answers(tmp_path, 2), "--run", "r", expect=1).stderr
    assert ("was saved before" if is_saved else "Nothing was imported") in said
    command("export", "reviews", "--run", "r", expect=0 if is_saved else 2)


@pytest.mark.parametrize("content", [None, b"{"])
def test_a_command_finds_a_server_whose_address_was_lost(served, command, tmp_path, content):
    (tmp_path / "served").symlink_to(served.folder)
    path = served.folder / "server.json"
    path.write_bytes(content) if content else path.unlink()
    assert "Exported 500" in command("export", "reviews", "--run", "r").stderr


def test_an_oversized_number_is_bad_input(command):
    assert "too large" in command("token", "revoke", 10**40, expect=2).stderr
