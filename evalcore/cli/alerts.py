"""Posting a failed gate to a webhook. No message names its address, because that is a secret."""

import hmac
import time
from base64 import b64encode
from typing import Any

import httpx2

from evalcore.domain.errors import WorkError
from evalcore.models.http import client_for

SERVICES = {
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
}
_SECONDS = 15


def deliver(address: str, text: str, details: dict[str, Any], secret: str) -> str | None:
    """Returns why the alert was not delivered, if it was not."""
    try:
        url = httpx2.URL(address)
        service = SERVICES.get(url.host)
        body = _body(service, text) or {"text": text, **details}
        if secret and service == "dingtalk":
            now = int(time.time() * 1000)
            url = url.copy_merge_params(
                {"timestamp": now, "sign": _sign(secret, f"{now}\n{secret}")}
            )
        elif secret and service == "feishu":
            now = int(time.time())
            body |= {"timestamp": str(now), "sign": _sign(f"{now}\n{secret}", "")}
        with client_for(url.host, _SECONDS) as http:
            reply = http.post(url, json=body)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return type(error).__name__
    except WorkError as error:
        return str(error)
    if not reply.is_success:
        return f"HTTP {reply.status_code}"
    return _refusal(reply) if service else None


def _body(service: str | None, text: str) -> dict[str, Any] | None:
    """DingTalk, WeCom and Feishu take only a shape of their own."""
    if service == "feishu":
        return {"msg_type": "text", "content": {"text": text}}
    return {"msgtype": "text", "text": {"content": text}} if service else None


def _sign(key: str, message: str) -> str:
    return b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _refusal(reply: httpx2.Response) -> str | None:
    """These services refuse a message inside a reply whose status is 200."""
    try:
        said = reply.json()
    except ValueError:
        said = None
    match said:
        case {"errcode": 0} | {"code": 0} | {"StatusCode": 0}:
            return None
        case {"errcode": code, "errmsg": cause} | {"code": code, "msg": cause}:
            return f"error {code}, {cause}"
    return "the service did not confirm it"
