from urllib.parse import parse_qs, urlsplit

import pytest

from evalcore.cli import alerts
from tests.support.rag_servers import Reply, Server

# These are from `openssl dgst -sha256 -hmac KEY -binary | base64`, by each service's recipe.
DINGTALK_SIGN = "ukR4+WoOOBTGaOauYqugxVrMSFyr92q4hPxJxuOkiio="
FEISHU_SIGN = "s3Va4ru9IQUY6HTJcYx7OEVyXl0V0S/y32v4ZbfOHCI="


@pytest.fixture
def post(monkeypatch):
    monkeypatch.setattr(alerts.time, "time", lambda: 1_700_000_000)

    def to(service, reply, secret=""):
        monkeypatch.setattr(alerts, "SERVICES", {"127.0.0.1": service})
        with Server(lambda request: reply) as hook:
            cause = alerts.deliver(f"{hook.url}/send?access_token=t", "x", {}, secret)
        return cause, parse_qs(urlsplit(hook.requests[0].path).query), hook.requests[0].body

    return to


def test_chat_services_get_their_own_shape_and_signature(post):
    text, query = {"msgtype": "text", "text": {"content": "x"}}, {"access_token": ["t"]}
    assert post("wecom", {"errcode": 0}) == (None, query, text)
    signed = query | {"timestamp": ["1700000000000"], "sign": [DINGTALK_SIGN]}
    assert post("dingtalk", {"errcode": 0}, "SEC1") == (None, signed, text)
    body = {"msg_type": "text", "content": {"text": "x"}}
    signed = body | {"timestamp": "1700000000", "sign": FEISHU_SIGN}
    assert post("feishu", {"code": 0}, "SEC1") == (None, query, signed)


@pytest.mark.parametrize(
    ("service", "reply", "cause"),
    [
        ("dingtalk", {"errcode": 310000, "errmsg": "bad sign"}, "error 310000, bad sign"),
        ("wecom", {"errcode": 93000, "errmsg": "invalid url"}, "error 93000, invalid url"),
        ("feishu", {"code": 19021, "msg": "sign match fail"}, "error 19021, sign match fail"),
        ("feishu", Reply("<html>"), "the service did not confirm it"),
        (None, {"code": 200, "msg": "ok"}, None),
    ],
)
def test_a_refusal_inside_a_200_is_not_a_delivery(post, service, reply, cause):
    assert post(service, reply)[0] == cause
