import json

from tests.support.rows import jsonl
from tests.support.runs import row


def test_reports_give_each_timing_with_its_count(command, tmp_path):
    rows = [row(n, latency_ms=1000 * (n + 1)) for n in range(5)]
    for each, first in zip(rows, (100, 200, 300), strict=False):
        each["first_token_ms"] = first
    rows.append(row(5, answer=None, verdicts=[], error="cut", latency_ms=9e4, first_token_ms=9e4))
    (tmp_path / "a.jsonl").write_bytes(jsonl(*rows).content)
    command("import", "answers", tmp_path / "a.jsonl", "--run", "a", "--set", "s")

    report = ("report", "--run", "a", "--metric", "errors")
    found = json.loads(command(*report, "--json").stdout)
    assert found["latency_ms"] == {"median": 3000, "p95": 4800, "n": 5}
    assert found["first_token_ms"] == {"median": 200, "p95": 290, "n": 3}
    assert type(found["latency_ms"]["n"]) is int
    printed = command(*report, "--html", tmp_path / "a.html").stdout
    for text in (printed, (tmp_path / "a.html").read_text(encoding="utf-8")):
        assert "answers came within 3,000 ms, and 95% within 4,800 ms (5 timed)" in text
        assert "first tokens came within 200 ms, and 95% within 290 ms (3 timed)" in text
