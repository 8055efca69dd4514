"""`install.py` sends uv to the sources that the user has given pip."""

import os

import pytest

import install


@pytest.fixture
def commands(monkeypatch):
    """What would be run, with its environment. uv fails, so that pip's turn is seen too."""
    seen = []

    def call(command, env):
        seen.append((command[2:], env))
        return int(command[2] == "uv")

    monkeypatch.setattr(install.subprocess, "call", call)
    monkeypatch.setattr(install, "find_spec", bool)
    return seen


def test_pips_files_and_variables_reach_uv(commands, tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = https://old.example/simple\ntrusted-host = mirror.example\n"
        "find-links = /unused\n[install]\nindex-url = https://me:secret@mirror.example/simple\n"
    )
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_FIND_LINKS", "/wheels /more")
    settings = install.pip_settings()
    # The machine's own pip.conf is read too.
    known = {name: settings[name] for name in ("index-url", "trusted-host", "find-links")}
    monkeypatch.setattr(install, "pip_settings", lambda: known)

    assert install.install(["six"])
    (uv, variables), (pip, _) = commands
    assert variables["UV_DEFAULT_INDEX"] == "https://me:secret@mirror.example/simple"
    assert variables["UV_FIND_LINKS"] == "/wheels,/more"
    assert variables["UV_INSECURE_HOST"] == "mirror.example"
    assert "secret" not in " ".join(uv)
    assert pip == ["pip", "install", "six"]


@pytest.mark.parametrize("name", ["proxy", "no-index", "client-cert"])
def test_a_setting_that_uv_is_not_told_leaves_the_work_to_pip(commands, monkeypatch, name):
    monkeypatch.setattr(install, "pip_settings", lambda: {name: "1"})
    assert install.install(["six"])
    assert [words for words, _ in commands] == [["pip", "install", "six"]]
