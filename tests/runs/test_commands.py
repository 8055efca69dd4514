import json
import re
import shlex
import shutil
import sys
from xml.etree import ElementTree

import pytest

from evalcore.bundle import ROOT
from tests.support.judging import by_comparing
from tests.support.llm_server import LLMServer
from tests.support.rag_servers import KEY, Reply, Server, dify
from tests.support.rows import jsonl, rows_of
from tests.support.runs import question, row

SYSTEM = """
import os

async def ask(question):
    door = int(question.split()[-1].rstrip("?"))
    with open("asked.txt", "a") as asked:
        asked.write(f"{door} ")
    if str(door) == os.environ.get("DIE_AT"):
        os._exit(9)
    return f"code {7000 + door}", [{"text": "…", "source_doc": f"door-{door}.md"}]

def is_even(row):
    print("noise")
    return int(row["answer"][-1]) % 2 == 0
"""


@pytest.fixture
def doors(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    (tmp_path / "questions.jsonl").write_bytes(jsonl(*map(question, range(4))).content)
    command("import", "questions", "questions.jsonl", "--set", "doors", "--approve")


@pytest.fixture
def runs(command, tmp_path):
    for name, wrong in (("base", 0), ("new|*", 12)):
        rows = [row(n, right=n >= wrong, category="人事") for n in range(20)]
        (tmp_path / "answers.jsonl").write_bytes(jsonl(*rows).content)
        command("import", "answers", tmp_path / "answers.jsonl", "--run", name, "--set", "doors")


@pytest.mark.usefixtures("doors")
def test_python_runs_in_the_commands_process_and_resumes_after_a_kill(product, tmp_path):
    (tmp_path / "system.py").write_text(SYSTEM, encoding="utf-8")
    product.serve(cwd=product.folder)
    run = ("run", "--set", "doors", "--run", "r", "--target", "system:ask")
    product.run(*run, env={"DIE_AT": "2"}, expect=9)
    assert "4 of the 4 questions" in product.run(*run).stderr
    assert (tmp_path / "asked.txt").read_text(encoding="utf-8") == "0 1 2 2 3 "
    metrics = ("--metric", "system.py:is_even", "--metric", "mrr@5")
    printed = product.run("report", "--run", "r", "--json", *metrics, "--html", "r.html").stdout
    figures = json.loads(printed)["metrics"]
    assert {name: each["value"] for name, each in figures.items()} == {"is_even": 0.5, "mrr@5": 1}
    assert "is_even" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "within noise" in product.run("compare", "r", "r", "--metric", "is_even").stdout
    gate = product.run("gate", "--run", "r", "--min", "is_even=60%", expect=1)
    assert "FAIL  is_even >= 0.6" in gate.stdout


@pytest.mark.usefixtures("doors")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_toml_target_keeps_its_key_out_of_the_workspace(command, tmp_path, monkeypatch, encoding):
    events = {"event": "message", "answer": "好"}, {"event": "message_end"}
    run = ("run", "--set", "doors@1", "--run", "r", "--target", "dify.toml")
    command("set", "freeze", "--set", "doors")
    with Server(dify(*events)) as server:
        text = f'# 人事部的问答机器人\nKind = "Dify"\nurl = "{server.url}"\n'
        text += 'inputs = {"部门" = "人力资源"}\n'
        (tmp_path / "dify.toml").write_bytes(text.encode(encoding))
        assert "refused the key" in command(*run, expect=1).stderr
        monkeypatch.setenv("DIFY_API_KEY", KEY)
        assert command("run", "--target", "dify.toml", "--try", "你好").stdout == "好\n"
        command(*run)
    assert server.requests[-1].body["inputs"] == {"部门": "人力资源"}
    assert [r["answer"] for r in rows_of(command("export", "reviews", "--run", "r").stdout)] == [
        "好"
    ] * 4
    files = [path for path in (tmp_path / "served").iterdir() if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


@pytest.mark.usefixtures("doors")
def test_the_baseline_takes_its_settings_from_options(command, tmp_path, monkeypatch):
    (tmp_path / "door-1.md").write_text("Door 1 opens with code 7001.", encoding="utf-8")
    command("import", "documents", "door-1.md")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with LLMServer(lambda request: "code 7001 [1]", key=KEY) as llm:
        options = ("--chunk-size", 20, "--top-k", 1, "--model", "m", "--base-url", llm.url)
        shown = command("run", "--target", "baseline", *options, "--try", "Door 1?").stdout
    assert shown == "code 7001 [1]\n\n[1] door-1.md\nDoor 1 opens with\n"


@pytest.mark.usefixtures("doors")
def test_a_bad_target_makes_no_run(command, tmp_path):
    files = {"a.toml": "kind = ", "b.toml": 'api_key = "x"', "c.toml": 'kind = "chat"\nmodel = "m"'}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    for target, cause in {
        "baseline": "Import some first",
        "dify": "The target is baseline, module:function",
        "nowhere:ask": "No module named 'nowhere'",
        "os:sep": "is not a function",
        "a.toml": "not valid TOML",
        "b.toml": "Keep the key out",
        "c.toml": "Say where m is",
    }.items():
        words = ("run", "--set", "doors", "--run", "r", "--target", target)
        assert cause in command(*words, expect=2).stderr
    assert "no run named" in command("report", "--run", "r", expect=2).stderr


@pytest.mark.usefixtures("runs")
def test_reports_as_text_and_json_without_the_local_models(command, monkeypatch):
    monkeypatch.setattr("evalcore.models.local.available", lambda: False)
    report = json.loads(command("report", "--run", "new|*", "--k", 1, "--k", 3, "--json").stdout)
    assert report["metrics"]["correctness"]["value"] == 0.4
    assert report["by_category"]["人事"]["ndcg@3"].keys() == {"value", "low", "high", "n"}
    assert "The judge finds 40% of answers correct." in command("report", "--run", "new|*").stdout
    change = json.loads(command("compare", "base", "new|*", "--json").stdout)["metrics"]["token_f1"]
    assert [change[side]["value"] for side in ("base", "new", "difference")] == [1, 0.4, -0.6]
    assert "▼ worse (0 better, 12 worse)" in command("compare", "base", "new|*").stdout


@pytest.mark.models
@pytest.mark.usefixtures("runs")
def test_a_report_has_semantic_similarity_and_the_gate_leaves_it_out(command):
    for words in (("report", "--run", "base"), ("compare", "base", "base")):
        skipped = command(*words, "--no-similarity")
        assert "token_f1" in skipped.stdout
        assert "semantic" not in (skipped.stdout + skipped.stderr).lower()
    plain = command("report", "--run", "base", "--json")
    assert "To skip it, stop this and add --no-similarity" in plain.stderr
    report = json.loads(plain.stdout)
    assert report["metrics"]["semantic_similarity"]["value"] == pytest.approx(1, abs=0.01)
    assert "semantic" not in command("gate", "--run", "base", "--baseline", "base").stdout


@pytest.mark.usefixtures("runs")
def test_the_gate_says_why_everywhere(command, tmp_path):
    junit, markdown = tmp_path / "gate.xml", tmp_path / "gate.md"
    with Server(lambda request: {}) as hook:
        outputs = ("--junit", junit, "--markdown", markdown, "--webhook", hook.url)
        command("gate", "--run", "base", "--min", "correctness=1", *outputs)
        assert hook.requests == []
        shown = command("gate", "--run", "new|*", "--baseline", "base", *outputs, expect=1).stdout
    assert "FAIL  correctness against the baseline: Worse than the baseline" in shown
    failures = ElementTree.parse(junit).findall(".//testcase[failure]")
    assert len(failures) == shown.count("FAIL") == 5
    assert "“new\\|\\*” failed the gate" in markdown.read_text(encoding="utf-8")
    (alert,) = hook.requests
    assert (alert.body["passed"], alert.body["text"].count("\n")) == (False, 5)
    with Server(lambda request: Reply("", 500)) as hook:
        words = ("gate", "--run", "base", "--max", "bleu4=0", "--webhook", hook.url)
        assert command(*words, expect=1).stderr == "The alert was not delivered: HTTP 500\n"
    for limit in ("correctness", "correctness=nan", "=1", "nothing=1"):
        command("gate", "--run", "base", "--min", limit, expect=2)


@pytest.mark.usefixtures("doors")
def test_the_ci_job_in_the_docs(command, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "gate.md").read_text(encoding="utf-8")
    *_, exports, job = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    (tmp_path / "eval").mkdir()
    (tmp_path / "main.jsonl").write_bytes(jsonl(*map(row, range(4))).content)
    command("import", "questions", "questions.jsonl", "--set", "handbook", "--approve")
    command("import", "answers", "main.jsonl", "--run", "main", "--set", "handbook")
    for line in exports.splitlines():
        command(*shlex.split(line)[1:])
    shutil.rmtree(tmp_path / "served")
    monkeypatch.setattr("evalcore.models.local.available", lambda: False)
    with Server(lambda request: {"a": "code 7000"}) as system, LLMServer(by_comparing) as llm:
        target = f'kind = "http"\nurl = "{system.url}"\nanswer_path = "a"\n'
        (tmp_path / "eval" / "target.toml").write_text(target, encoding="utf-8")
        monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
        for line in job.splitlines()[1:]:
            words = shlex.split(line)[1:]
            last = command(*words, expect=int(words[0] == "gate"))
    assert "FAIL  correctness >= 0.8: It is 0.2500" in last.stdout
    assert "judge versions" not in last.stdout
    assert all((tmp_path / name).stat().st_size for name in ("report.html", "gate.xml", "gate.md"))


@pytest.mark.usefixtures("doors")
def test_a_function_is_given_follow_ups_only_with_their_history(command, tmp_path):
    code = """
def alone(question):
    return question

def recall(question, history):
    return "+".join(turn["content"] for turn in history) or "first"
"""
    (tmp_path / "bots.py").write_text(code, encoding="utf-8")
    follow_up = question(9, history=[{"role": "user", "content": "Hello"}])
    (tmp_path / "more.jsonl").write_bytes(jsonl(follow_up).content)
    command("import", "questions", "more.jsonl", "--set", "doors", "--approve")
    tried = ("--try", "A", "--then", "B")
    for options in (("--set", "doors", "--run", "r"), tried):
        refused = command("run", "--target", "bots:alone", *options, expect=2)
        assert "1 follow-up needs. Give the function a parameter" in refused.stderr
        assert refused.stdout == ""
    assert command("run", "--target", "bots:recall", *tried).stdout == "first\n\n> B\nA+first\n"
    command("run", "--target", "bots:recall", "--set", "doors", "--run", "r")
    answers = rows_of(command("export", "reviews", "--run", "r").stdout)
    assert [each["answer"] for each in answers] == ["first"] * 4 + ["Hello"]
