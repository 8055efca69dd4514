"""The running server, as a program or a stranger's browser meets it."""

import base64
import json
import re
import socket
import stat
import subprocess
import sys

import httpx2
import jsonschema
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from evalcore.bundle import ROOT
from evalcore.web.accounts.sign_in_routes import SIGN_IN
from tests.support import manual
from tests.support.product import Product, answers, free_port, wait_for
from tests.support.rows import rows_of


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("alone") / "workspace") as product:
        product.serve()
        yield product


def post(product, route, token, **body):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.post(
        f"{product.url}/api/v1/{route}", json=body, headers=headers, trust_env=False, timeout=120
    )


def test_production_posts_a_bad_case_until_its_token_is_revoked(alone):
    token = alone.run("token", "add", "production").stdout.strip()
    case = {"question": "病假几天？", "answer": "不知道", "origin": "failure"}
    assert post(alone, "answers/add", None, run_name="bad", rows=[case]).status_code == 401
    assert post(alone, "answers/add", token, run_name="bad", rows=[case]).json()["added"] == 1

    remote = Product(alone.folder)
    remote.words[-2:] = ["--server", alone.url]
    exported = remote.run("export", "reviews", "--run", "bad", env={"EVALCORE_TOKEN": token})
    assert rows_of(exported.stdout)[0]["answer"] == "不知道"

    alone.run("token", "revoke", alone.run("token", "list").stdout.split()[0])
    assert post(alone, "answers/add", token, run_name="bad", rows=[case]).status_code == 401


def test_the_api_names_what_is_wrong_with_a_request(alone):
    token = owner_token(alone)
    bad_file = {"name": "q.jsonl", "content": base64.b64encode(b"{").decode()}
    for route, body, status, words in [
        ("no/such", {}, 404, "no such route"),
        ("reviews/export", {}, 400, "run_name: Field required"),
        ("reviews/export", {"run_name": "x", "colour": 1}, 400, "colour"),
        ("reviews/export", {"run_name": "x"}, 404, "no run named"),
        ("questions/import", {"file": bad_file, "set_name": "s"}, 400, "1"),
    ]:
        reply = post(alone, route, token, **body)
        assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text


def test_the_api_checks_the_token_then_the_route_then_the_body(alone):
    token = owner_token(alone)
    signed = {"Authorization": f"Bearer {token}"}
    form = signed | {"Content-Type": "application/x-www-form-urlencoded"}
    for method, route, headers, body, status in [
        ("POST", "no/such", {}, "{", 401),
        ("GET", "tokens/list", signed, "", 405),
        ("POST", "tokens/list", signed, "", 200),
        ("POST", "tokens/list", form, "{}", 200),
        ("POST", "tokens/list", signed, "{", 400),
        ("POST", "runs/gate", signed, '{"run_name": "r", "minimums": {"x": NaN}}', 400),
        ("POST", "judge/start", signed, '{"batch": {"key": ["sk-secret"]}}', 400),
    ]:
        url = f"{alone.url}/api/v1/{route}"
        reply = httpx2.request(
            method, url, content=body, headers=headers, trust_env=False, timeout=120
        )
        assert reply.status_code == status, reply.text
        assert status == 200 or reply.json().keys() == {"error"}
        assert "sk-secret" not in reply.text


def owner_token(product):
    return json.loads((product.folder / "server.json").read_text(encoding="utf-8"))["token"]


def test_a_file_comes_in_both_alphabets_and_goes_back_in_either(alone):
    token, rows = owner_token(alone), [{"question": "病假？~~~>>>???", "golden_answer": "五天"}]
    post(alone, "questions/add", token, set_name="coded", rows=rows)
    exported = post(alone, "questions/export", token, set_name="coded", status="all", format="xlsx")
    backup = post(alone, "workspace/backup", token).json()
    for file in (backup, sheet := exported.json()["file"]):
        assert set("+/") <= set(file["base64"])
        assert not set("+/") & set(file["content"])
        content = base64.b64decode(file["base64"], validate=True)
        assert content == base64.urlsafe_b64decode(file["content"])
    for file in (sheet, {"name": sheet["name"], "content": sheet["base64"]}):
        reply = post(alone, "questions/import", token, set_name="coded", file=file)
        assert reply.json()["unchanged"] == 1


@pytest.mark.parametrize("number", [10**40, 2**63 - 1])
def test_no_number_makes_a_route_fail(alone, number):
    token, run, in_set = owner_token(alone), {"run_name": "numbers"}, {"set_name": "numbers"}
    row = {"question": "Why?", "golden_answer": "So.", "answer": "So.", "status": "approved"}
    post(alone, "questions/add", token, rows=[row], **in_set)
    post(alone, "answers/add", token, rows=[row | {"contexts": ["So."]}], **run)
    post(alone, "sets/freeze", token, **in_set)
    post(alone, "runs/open", token, run_name="open", config={"n": number}, **in_set)
    file = {"name": "q.csv", "content": base64.b64encode(b"question,answer\na,b").decode()}
    batch = {"run": "numbers", "judge": {"model": "m", "base_url": f"{alone.url}/unused"}}
    measured = ("latency_ms", "first_token_ms", "user_rating", "asked_at", "id", "other")
    failed = []
    for route, body in [
        ("runs/save-scores", run | {"metric": "own", "values": {number: 1}}),
        ("runs/save-answers", {"run_name": "open", "answers": {number: {"text": "So."}}}),
        ("runs/cases", run | {"offset": number}),
        ("runs/report", run | {"k": [number], "metrics": ["hit_rate"]}),
        ("runs/report", run | {"metrics": [f"hit_rate@{number}"]}),
        ("runs/report", run | {"judge": f"m@{number}"}),
        ("questions/export", {"set_name": f"numbers@{number}"}),
        ("questions/import", in_set | {"file": file, "header_row": number}),
        ("audits/draw", run | {"size": number, "seed": number}),
        ("sets/compare", in_set | {"old": number}),
        ("sets/subset", in_set | {"into": "few", "size": number, "seed": number}),
        ("sets/hold-out-sample", in_set | {"size": number, "seed": number}),
        ("tasks/add", {"kind": "grade", "name": "numbers", "people": ["a"], "reviewers": number}),
        ("tasks/close", {"task_id": number}),
        ("tokens/revoke", {"token_id": number}),
        *(
            ("judge/preview", {"batch": batch | {name: number}})
            for name in ("concurrency", "sample", "selection")
        ),
        *(
            ("answers/add", {"run_name": f"{name}{number}", "rows": [row | {name: number}]})
            for name in measured
        ),
    ]:
        if post(alone, route, token, **body).status_code >= 500:
            failed.append((route, body))
    assert failed == []


def test_a_client_that_leaves_amid_its_body_logs_nothing(alone):
    logged = alone.log
    for path in ("/api/v1/answers/add", "/review/card", SIGN_IN):
        head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 500\r\n"
        head += f"Authorization: Bearer {owner_token(alone)}\r\nExpect: 100-continue\r\n\r\n"
        with socket.create_connection(("127.0.0.1", alone.port), timeout=60) as client:
            client.sendall(head.encode())
            # The server says this once the route has begun to read.
            assert client.recv(99).startswith(b"HTTP/1.1 100")
            client.sendall(b'{"run_name"')
    assert post(alone, "tokens/list", owner_token(alone)).status_code == 200
    assert alone.log == logged


def test_a_request_is_refused_without_waiting_for_its_body(alone):
    reviewer = alone.run("token", "add", "reader", "--role", "reviewer").stdout.strip()
    for token, route, status in [
        ("made-up", "runs/report", 401),
        (reviewer, "answers/add", 403),
        (reviewer, "runs/report", 400),
    ]:
        head = f"POST /api/v1/{route} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {2**30}\r\n"
        with socket.create_connection(("127.0.0.1", alone.port), timeout=60) as client:
            client.sendall(f"{head}Authorization: Bearer {token}\r\n\r\n".encode())
            assert client.recv(12) == b"HTTP/1.1 %d" % status


def test_openapi_describes_every_route_and_its_real_replies(alone):
    reply = httpx2.get(f"{alone.url}/api/v1/openapi.json", trust_env=False, timeout=120)
    document = reply.json()
    schemas = document["components"]["schemas"]
    references = set(re.findall(r'"\$ref":"(.*?)"', reply.text))
    assert references == {f"#/components/schemas/{name}" for name in schemas}
    operations = {
        path.removeprefix("/api/v1/"): each["post"] for path, each in document["paths"].items()
    }
    assert operations.keys() == manual.routes().keys()
    for route, (role, arguments) in manual.routes().items():
        operation = operations[route]
        assert (operation["x-least-role"], operation["security"]) == (role, [{"HTTPBearer": []}])
        assert list(operation["responses"]) == [
            "200",
            "400",
            "401",
            "403",
            "404",
            "409",
            "503",
            "default",
        ]
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        body = schemas[name.rpartition("/")[2]]
        listed = (n + ("" if n in body.get("required", ()) else "?") for n in body["properties"])
        assert ", ".join(listed) == arguments

    token = alone.run("token", "add", "openapi", "--role", "admin").stdout.strip()
    for route, body in [
        ("answers/add", {"run_name": "described", "rows": [{"question": "Why?", "answer": "So."}]}),
        ("reviews/export", {"run_name": "described"}),
        ("runs/report", {"run_name": "described"}),
        ("runs/report", {"run_name": "missing"}),
    ]:
        reply = post(alone, route, token, **body)
        described = operations[route]["responses"][str(reply.status_code)]
        jsonschema.validate(
            reply.json(), document | described["content"]["application/json"]["schema"]
        )


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_only_the_owner_can_read_the_servers_token(alone):
    assert stat.S_IMODE((alone.folder / "server.json").stat().st_mode) == 0o600


@pytest.mark.parametrize("header", [{"Host": "office.test"}, {"X-Forwarded-For": "127.0.0.1"}])
def test_without_accounts_another_name_or_a_proxy_is_refused(alone, header):
    reply = httpx2.get(f"{alone.url}/review", headers=header, trust_env=False)
    assert reply.status_code == 403
    assert "evalcore account add" in reply.text


def test_another_sites_page_cannot_open_the_app(alone):
    stream = f"ws://127.0.0.1:{alone.port}/_stcore/stream"
    other_site = "http://127.0.0.1:1"
    with pytest.raises(InvalidStatus, match="403"), connect(stream, origin=other_site, proxy=None):
        pass
    with connect(stream, origin=alone.url, proxy=None) as own_page:
        assert own_page.response.status_code == 101


@pytest.mark.parametrize(
    "link", ["//elsewhere.test/", "/\\elsewhere.test", "https://elsewhere.test"]
)
def test_signing_in_never_leads_to_another_site(alone, link):
    form = {"username": link, "password": "x", "next": link}
    reply = httpx2.post(f"{alone.url}/session/sign-in", data=form, trust_env=False)
    assert reply.headers["location"].startswith("/")
    assert reply.headers["location"][1] not in "/\\"


def test_a_second_server_is_refused_and_the_first_goes_on(alone):
    refused = alone.run("serve", "--port", free_port(), expect=1)
    assert "in use by another" in refused.stderr
    assert "Traceback" not in refused.stderr
    alone.run("token", "list")


def streamlit_run(*flags):
    return [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), *flags]


def test_another_address_needs_accounts_however_the_app_is_started(product):
    by_command = product.run("serve", "--host", "0.0.0.0", "--port", product.port, expect=2)
    words = streamlit_run("--server.address=0.0.0.0", f"--server.port={product.port}")
    by_streamlit = subprocess.run(words, capture_output=True, text=True, check=False, timeout=120)
    for refused in (by_command, by_streamlit):
        assert refused.returncode == 2
        assert "evalcore account add NAME --role admin" in refused.stderr


def test_streamlit_run_serves_the_same_app_on_loopback(tmp_path):
    port = free_port()
    words = streamlit_run(f"--server.port={port}")
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            # Had it bound every interface, it would have stopped for lack of accounts.
            wait_for(lambda: server.poll() or answers(f"http://127.0.0.1:{port}/_stcore/health"))
            reply = httpx2.get(f"http://127.0.0.1:{port}/", trust_env=False)
        finally:
            server.terminate()
        assert f"Evalcore is at http://127.0.0.1:{port}" in server.stderr.read()
    assert reply.headers["content-security-policy"].startswith("default-src 'self'")
    assert not (tmp_path / "default" / "server.json").exists()


def test_the_example_loads_in_a_locale_that_has_no_chinese(product):
    product.serve(example=True, env={"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"})
    assert "休假制度.md" in product.run("export", "reviews", "--run", "员工手册-v1").stdout
