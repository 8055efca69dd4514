"""From a pasted command to a request, and from one reply to its paths."""

import json
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest

from evalcore.domain.answers import Context
from evalcore.domain.errors import InputError
from evalcore.domain.questions import Turn
from evalcore.targets.pasted import read_command
from evalcore.targets.registry import described
from evalcore.targets.samples import fields_in, sample_of
from tests.support.asking import ask
from tests.support.rag_servers import Reply, Server, Streamed, sse

SECRET = "s3cr3t+value/0123456789"
QUESTION = "It's 年假!"
CHROME = rf"""curl 'URL/ask' \
  -H 'accept: */*' \
  -H 'authorization: Bearer {SECRET}' \
  -H 'content-type: application/json' \
  -b 'sid={SECRET}; lang=zh' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  -H 'x-team: hr' \
  --data-raw $'{{"kb":"a longer text {{{{ x }}}}\\n","query":"It\'s \u5e74假\u0021","k":3}}' \
  --insecure"""
COMMANDS = [
    CHROME,
    f"""curl -sSN -XPOST URL -u 'me:{SECRET}' --json '{{"input": {{"text": "It'\\''s 年假!"}}}}'""",
    f"""curl --location --request POST "URL/" --header "X-Gate: {SECRET}" \\
        --header 'Content-Type: application/json' --data "{{\\"q\\": \\"{QUESTION}\\"}}" """,
    f"""curl -G URL/?top=3 --data-urlencode "q={QUESTION}" --data-urlencode 'appKey={SECRET}'""",
    f"""curl --url URL -d lang=zh --data-urlencode "question={QUESTION}" -b 'a={SECRET}'""",
]


@pytest.fixture(scope="module")
def server():
    with Server(None) as server:
        yield server


def sent(server, command, question=QUESTION, **more):
    server.script = lambda request: {"answer": "ok"}
    pasted = read_command(command.replace("URL", server.url))
    settings = pasted.settings(next(iter(pasted.texts)))
    target = described(settings | {"kind": "http", "answer_path": "answer"})
    assert "s3cr3t" not in f"{target.config()} {pasted}"
    assert ask(target, question, key=pasted.key, **more).text == "ok"
    return server.requests[-1]


def meaning(request):
    address = urlsplit(request.path)
    headers = {name.lower(): value for name, value in request.headers.items()}
    names = ("authorization", "cookie", "x-team", "x-gate", "content-type")
    given = [headers.get(name) for name in names]
    return request.method, address.path, parse_qs(address.query), given, request.body


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize("command", COMMANDS, ids=range(len(COMMANDS)))
def test_the_request_is_the_one_that_curl_sends(server, command):
    ours = sent(server, command)
    real = command.replace("URL", server.url)
    environment = {"LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"}
    subprocess.run(["bash", "-c", real], check=True, capture_output=True, env=environment)
    assert server.requests[-1] is not ours
    assert meaning(ours) == meaning(server.requests[-1])
    assert "病假" in str(meaning(sent(server, command, "病假")))


def test_a_browsers_command_for_windows(server):
    command = (
        f'curl ^"URL/ask^" ^\r\n  -H ^"X-Api-Key: {SECRET}^" ^\r\n'
        r'  --data-raw ^"^{^\^"q^\^":^\^"^年^假^\^",^\^"note^\^":^\^"a ^& 5^%^\^"^}^"'
    )
    request = sent(server, command)
    assert request.body == {"q": QUESTION, "note": "a & 5%"}
    assert request.headers["X-Api-Key"] == SECRET


def test_a_chat_request_takes_the_history(server):
    system = {"role": "system", "content": 'Say "{{ 好 }}"\n'}
    turns = [system, {"role": "user", "content": "Who?"}, {"role": "user", "content": "Hi"}]
    command = f"$ curl URL -d '{json.dumps({'model': 'm', 'messages': turns})}' | jq ."
    assert sent(server, command, history=(Turn("user", "早"),)).body["messages"] == [
        system,
        {"role": "user", "content": "早"},
        {"role": "user", "content": QUESTION},
    ]


@pytest.mark.parametrize("key", ["$HOME", "${API_KEY}", "{api_key}", "<YOUR_KEY>", "YOUR_API_KEY"])
def test_a_manuals_stand_in_is_no_key(key):
    pasted = read_command(f'curl http://127.0.0.1 -H "Authorization: Bearer {key}" -d q=hi')
    assert pasted.key == ""
    assert pasted.settings(("body", "q"))["headers"]["Authorization"] == "Bearer {{ key }}"


def test_a_conversation_that_every_question_would_join_is_pointed_out():
    command = """curl http://127.0.0.1 -d '{"query": "$(hi)", "conversation_id": "%s"}'"""
    assert "“conversation_id”" in read_command(command % "c1").warnings()[0]
    assert read_command(command % "").warnings() == []


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("-d @body.json", "-d reads a file"),
        ("--json @-", "--json reads a file"),
        ("--data-urlencode q@file", "reads a file"),
        ("-d q=1 -b cookies.txt", "-b reads a file"),
        ('-d "q=$(date)"', "runs another"),
        ("-d q=`date`", "runs another"),
        ('-d q=1 -d "user=$USER"', r"variable \$USER"),
        ("-d q=1 -u me:$PASSWORD", r"variable \$PASSWORD"),
        ("-F q=1", "option -F may change"),
        (f"-d q=1 --proxy-user={SECRET}", "option --proxy-user may change"),
        (f"-d q=1 --header'X-Key: {SECRET}'", "option --headerX-Key may change"),
        pytest.param(f"""-d '{{"q": {"[" * 40}{"]" * 40}}}'""", "too deeply", id="deep"),
        ("-d q=1 -X PUT", "not PUT"),
        ("-d q=1 -X GET", "cannot have a body"),
        ("-d q=1 -H", "-H has no value"),
        (f"-d q=1 -H Authorization: {SECRET}", "one address, and has 2"),
        (f"-d q=1 -H '{SECRET}'", "not written as"),
        ("-d q=1&k=3", "“&” outside quotes"),
        ("-d q=1; echo hi", "“;” outside quotes"),
        ("-d 'q=1", "never closed"),
        ("-d ‘q=1’", "curly quotes"),
        ("-d '{q: 1}'", "not JSON"),
        ("-d '[1]'", "must be a JSON object"),
        ("", "no text"),
        pytest.param("x" * 100_000, "more than 100,000", id="long"),
    ],
)
def test_a_command_is_refused_with_its_cause_and_without_its_key(rest, cause):
    with pytest.raises(InputError, match=cause) as refused:
        read_command(f"curl http://127.0.0.1/ {rest}")
    assert "s3cr3t" not in str(refused.value)


HITS = [{"body": "员工病假五天，须交证明。", "meta": {"file": "手册.pdf"}, "kind": "pdf"}]
LISTED = f"event: sources\ndata: {json.dumps(HITS)}\n\n"


def named(name, *values):
    return [f"event: {name}\n{event}" for event in sse(*values)]


def chunk(**delta):
    return {"id": "chatcmpl-1234567", "choices": [{"delta": delta}]}


@pytest.mark.parametrize(
    ("reply", "end"),
    [
        ({"msg": "success!", "data": {"回答": "x", "reply": "五天", "hits": HITS}}, None),
        (Reply(json.dumps({"query": "几天？", "answer": "五天", "docs": HITS}, indent=1)), None),
        (
            [
                *sse(chunk(reasoning_content="想一想"), chunk(content="五"), chunk(content="天")),
                *sse({"references": HITS}),
                "data: [DONE]\n\n",
            ],
            "[DONE]",
        ),
        (
            [
                LISTED,
                *named("thinking", *({"text": text} for text in "想了很久")),
                *named("token", {"text": "五"}, {"text": "天"}),
                "event: end\n\n",
            ],
            "end",
        ),
        ([LISTED, *named("data", "五", "天")], None),
        ([LISTED, "data: 五\n\n", "data: 天\n\n", "event: done\ndata: ok\n\n"], "done"),
        (sse({"type": "sources", "data": HITS}, *({"type": "t", "data": x} for x in "五天")), None),
        ([json.dumps({"text": x, "docs": d}) + "\n" for x, d in (("五", HITS), ("天", []))], None),
    ],
    ids=range(8),
)
def test_the_likeliest_paths_read_the_reply(server, reply, end):
    server.script = lambda request: Streamed(reply) if isinstance(reply, list) else reply
    request = {"kind": "http", "url": server.url, "answer_path": "@"}
    sample = sample_of(described(request), "", "几天？")
    contexts = sample.likely_contexts()
    _, text, source = fields_in(sample.contexts[contexts])
    paths = {"answer_path": next(iter(sample.answers)), "contexts_path": contexts}
    paths |= {"text_path": text, "source_path": source}
    answer = ask(request | paths | {"stream": sample.layout, "end_event": sample.end_event})
    assert (answer.text, answer.contexts) == ("五天", (Context(HITS[0]["body"], "手册.pdf"),))
    assert (sample.end_event, sample.layout is not None) == (end, isinstance(reply, list))


def test_a_reply_that_repeats_the_keys_is_shown_without_them(server):
    server.script = lambda request: {"echo": request.headers, "cookie": SECRET}
    pasted = read_command(CHROME.replace("URL", server.url).replace("Bearer ", "Bearer x"))
    settings = pasted.settings(("body", "query")) | {"kind": "http", "answer_path": "@"}
    sample = sample_of(described(settings), pasted.key, "?")
    assert sample.answers["echo.Authorization"] == "Bearer ***"
    assert "s3cr3t" not in str(sample)
