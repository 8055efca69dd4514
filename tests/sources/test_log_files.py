import io
import json

import pytest
import xlsxwriter

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.formats import logs
from evalcore.formats.logs import Columns, read_log

LEAVE, PAY = "年假有几天？", "When is payday, roughly?"
ASKED = [LEAVE, PAY, LEAVE]


def workbook(*rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def jsonl(rows):
    return "\n".join(map(json.dumps, rows))


def chat(query):
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": query}]},
        {"role": "assistant", "content": "Ask HR."},
    ]


FILES = {
    "lines.txt": f"{LEAVE}\r\n\r\n{PAY}\r\n 年假有几天? \r\n",
    "gbk.txt": "\n".join(ASKED).encode("gbk"),
    "titled.txt": "\n".join(["March", "", "Query", *ASKED]),
    "numbered.txt": f"1. {LEAVE}\n2) {PAY}\n3、{LEAVE}",
    "stamped.log": "".join(f"[2026-03-01 09:1{n}:00] {q}\n" for n, q in enumerate(ASKED)),
    "coloured.log": "".join(f"\x1b[32m2026-03-01 09:00\x1b[0m {q}\n" for q in ASKED),
    "padded.csv": f'id,query\n1,{LEAVE}\0\n2,"{PAY}"\n3,{LEAVE}\n',
    "transcript.txt": "".join(f"用户：{q}\n客服：请咨询人事。\n详见手册。\n" for q in ASKED),
    "named.txt": "".join(f"用户A：{q}\n客服小王：请咨询人事。\n" for q in ASKED),
    "support.txt": "".join(f"Customer: {q}\nSupport: Ask HR.\n" for q in ASKED),
    "named speakers.csv": "角色,内容\n"
    + "".join(f'访客,"{q}"\n' for q in ASKED)
    + "".join(f"{who},请咨询人事\n" for who in ("客服小王", "AI助手", "系统消息", "Support Agent")),
    "table.txt": "time\tquery\n" + "".join(f"9:00\t{q}\n" for q in ASKED),
    "no header.csv": "".join(f'"{q}"\n' for q in ASKED),
    "no header.xlsx": workbook(*([q] for q in ASKED)),
    "counted.csv": f"三月搜索词\n\n搜索词;搜索次数\n{PAY};1\n{LEAVE};2\n合计;3\n".encode("utf-16"),
    "counted.xlsx": workbook(["Search Term", "Count"], [PAY, 1], [LEAVE, 2], ["unused", 0]),
    "speakers.csv": "角色,消息内容\n" + "".join(f'访客,"{q}"\n智能客服,请稍等\n' for q in ASKED),
    "openai.jsonl": jsonl({"id": 1, "messages": chat(q)} for q in ASKED),
    "one chat.json": json.dumps({"messages": [turn for q in ASKED for turn in chat(q)]}),
    "sharegpt.json": json.dumps(
        [
            {"conversations": [{"from": "human", "value": q}, {"from": "gpt", "value": "No."}]}
            for q in ASKED
        ]
    ),
    "nested.log": jsonl({"level": "info", "request": {"query": q}} for q in ASKED),
    "strings.json": json.dumps(ASKED),
}


def read(name, content, columns=None):
    return read_log(File(name, content.encode() if isinstance(content, str) else content), columns)


@pytest.mark.parametrize("name", FILES)
def test_a_log_gives_the_same_counts_however_it_was_saved(name):
    assert list(read(name, FILES[name]).asked.items()) == [(LEAVE, 2), (PAY, 1)]


def test_small_talk_is_counted_and_left_out():
    log = read(
        "a.txt", "你好\nThanks!\n好的，谢谢\n???\n2026-03-01 is a holiday?\n007\n" + "x" * 2000
    )
    assert log.asked == {"2026-03-01 is a holiday?": 1, "007": 1}
    assert log.left_out == 5


def test_an_unknown_column_is_asked_for_rather_than_guessed():
    content = 'who,said,n\na,payday,"1,204"\nb,leave,\n'
    log = read("a.csv", content)
    assert (log.asked, log.headers) == ({}, ("who", "said", "n"))
    assert read("a.csv", content, Columns("said", "n")).asked == {"payday": 1204, "leave": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "query,count\npayday,2\nleave,lots\n", "Row 3: “lots” is not a number"),
        ("a.csv", "query,count\npayday,2.5\n", "Row 2: “2.5” is not a count"),
        ("a.csv", "query,count\npayday,2.000\n", "Row 2: “2.000” is not a count"),
        ("a.txt", "u1\tpayday\nu2\tleave\n", "columns but no header"),
        ("a.txt", "", "empty"),
        ("a.txt", "one\ntwo\nthree\nfour\n", "more than 3 different queries"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(monkeypatch, name, content, cause):
    monkeypatch.setattr(logs, "WORDINGS", 3)
    with pytest.raises(InputError, match=cause):
        read(name, content)
