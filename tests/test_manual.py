"""The manual's commands run, its links lead somewhere, and it leaves no command or route out."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile

import pytest
import typer

from evalcore.bundle import ROOT
from evalcore.cli.main import app
from evalcore.client import route_schemas
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.translation import chinese
from evalcore.web.screens import SCREENS
from evalcore.workflows.admin import example
from tests.support import manual

CLI = typer.main.get_command(app)


def leaves(command, path=()):
    if not hasattr(command, "commands"):
        yield " ".join(path), command
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, (*path, name))


def arguments_in(page):
    """The arguments of each `evalcore` line, up to any pipe or redirection."""
    for line in manual.shell_lines(page.read_text(encoding="utf-8")):
        if found := re.match(r"(?:\w+=\S* )*(?:\S*[/\\])?evalcore (.*)", line):
            words = shlex.split(found[1], comments=True)
            yield list(takewhile(lambda word: word not in ("|", ">", "&&", "||"), words))


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_a_pages_commands_are_accepted_and_its_links_lead_somewhere(page):
    for words in arguments_in(page):
        while words[0] in ("--workspace", "--server"):
            del words[:2]
        command = CLI
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(command.name, words)
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in manual.anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_a_readme_links_every_page_in_its_language(readme):
    pages = [
        page.name for page in ROOT.glob("docs/*.md") if (".zh." in page.name) == (".zh." in readme)
    ]
    assert pages
    assert [name for name in pages if f"(docs/{name}" not in manual.text_of(readme)] == []


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.zh.md")), ids=lambda page: page.name)
def test_a_chinese_page_names_things_as_the_screens_do(page):
    named = set(re.findall(r"\*\*(.+?)\*\*", page.read_text(encoding="utf-8")))
    assert named
    assert named - set(chinese().values()) == set()


def test_the_manual_lists_each_screen_with_its_address_and_tabs():
    rows = re.findall(r"\| ([\w ]+) \| `/(\w*)` \|(.*?)\|", manual.text_of("docs/screens.md"))
    assert [(title, path or "home") for title, path, _ in rows] == [
        (screen.title, path) for path, screen in SCREENS.items()
    ]
    for (*_, listed), screen in zip(rows, SCREENS.values(), strict=True):
        assert [tab.title for tab in screen.tabs.values() if tab.title not in listed] == []


@pytest.mark.parametrize("name", ["commands", "server"])
def test_a_pages_commands_run_in_order(name, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data" / "example", tmp_path / "data" / "example")
    monkeypatch.chdir(tmp_path)
    lines = [words for words in arguments_in(ROOT / "docs" / f"{name}.md") if words[0] != "serve"]
    assert len(lines) >= 4
    for words in lines:
        command(*words)


def test_the_tutorials_commands_run_on_the_example(command, tmp_path, monkeypatch):
    with Workspace(tmp_path / "served") as workspace:
        example.load_if_new(owner(workspace))
    monkeypatch.chdir(tmp_path)
    for words in arguments_in(ROOT / "docs" / "tutorial.md"):
        command(*words)
    assert {path.name for path in tmp_path.glob("*.jsonl")} == {"golden.jsonl", "reviews.jsonl"}


def test_the_python_page_ends_in_the_failing_test_that_it_shows(tmp_path):
    page = manual.text_of("docs/python.md")
    cells = ""
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if named := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
        else:
            cells += block

    def python(*words):
        offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "PYTHONUTF8": "1"}
        options = {"cwd": tmp_path, "env": offline, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run([sys.executable, *words], check=False, **options)

    twice = python("-c", cells * 2)
    assert (twice.returncode, twice.stderr) == (0, "")
    tested = python("-m", "pytest", "--basetemp", "temporary", "test_release.py")
    assert tested.returncode == 1
    for line in re.search(r"```text\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert line in tested.stdout


def test_the_curl_example_posts_a_bad_case(product, command):
    token = command("token", "add", "production").stdout.strip()
    place = {"EVALCORE_URL": product.serve(), "EVALCORE_TOKEN": token, "no_proxy": "*"}
    (line,) = (x for x in manual.shell_lines(manual.text_of("docs/commands.md")) if "curl" in x)
    subprocess.run(line, shell=True, check=True, env=os.environ | place, capture_output=True)
    assert "不知道" in command("export", "reviews", "--run", "bad-cases").stdout


def test_every_command_has_help_and_is_in_the_manual():
    page = manual.text_of("docs/commands.md")
    assert [
        name for name, command in leaves(CLI) if not command.help or f"`{name}`" not in page
    ] == []


def test_the_manual_lists_each_route_with_its_arguments():
    def arguments(workflow):
        _, *parameters = inspect.signature(workflow).parameters.values()
        return ", ".join(p.name + ("" if p.default is p.empty else "?") for p in parameters)

    documented = {route: listed for route, (_, listed) in manual.routes().items()}
    assert documented == {
        route: arguments(workflow) for route, workflow in route_schemas.routes().items()
    }
