"""On a workspace and a backup from the first release, each command and route says what it said.

Among other things, that shows that an unchanged set finds its version, that judging again makes no
call, and that a team's own metric keeps its scores.
"""

import json
import lzma
import re
from collections import Counter

from tests.released.contents import as_then
from tests.released.transcript import FOLDER, command_outputs, route_outputs, unpacked

THEN = json.loads(lzma.decompress((FOLDER / "transcript.json.xz").read_bytes()))


def parsed(output):
    code, stdout, stderr = output
    return [code, json.loads(stdout) if stdout.startswith("{\n") else stdout, stderr]


def figures_in(page):
    return Counter(re.findall(r"<td>([-+\d][^<]*)<", page))


def assert_routes_answer_as_then(product):
    for route, now in route_outputs(product, THEN["url"]):
        then = THEN["routes"][route]
        if route == "runs/report-html":
            # The page is for people, and may say more than it did, or say it in other words.
            assert Counter() < figures_in(then[1]) <= figures_in(now[1])
        else:
            assert as_then(now, then) == then, route
    product.run("check")


def test_commands_print_what_they_did(tmp_path):
    product = unpacked(tmp_path / "workspace", FOLDER / "workspace.duckdb.xz")
    for line, now in command_outputs(product, THEN["url"]):
        then = parsed(THEN["commands"][line])
        assert as_then(parsed(now), then) == then, line
    product.run("check")


def test_routes_answer_as_they_did(tmp_path):
    with unpacked(tmp_path / "workspace", FOLDER / "workspace.duckdb.xz") as product:
        assert_routes_answer_as_then(product)


def test_a_backup_restores_whole(product, tmp_path):
    backup = tmp_path / "backup.duckdb"
    backup.write_bytes(lzma.decompress((FOLDER / "backup.duckdb.xz").read_bytes()))
    product.run("restore", backup)
    assert_routes_answer_as_then(product)
