"""Providers that a user can pick by name, and what makes an endpoint's address usable."""

import ipaddress
from dataclasses import dataclass, field
from typing import Any

import httpx2

from evalcore.domain.errors import InputError


@dataclass(frozen=True, slots=True)
class Preset:
    """`model` is only a hint of what the provider's model names look like."""

    title: str
    base_url: str
    model: str
    needs_key: bool = True
    extra_body: dict[str, Any] = field(default_factory=dict)


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "gpt-4.1-mini"),
    "dashscope": Preset(
        "DashScope",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen-plus",
        # Qwen3 refuses to think unless the reply is streamed.
        extra_body={"enable_thinking": False},
    ),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com/v1", "deepseek-chat"),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", "qwen3:8b", needs_key=False),
    "vllm": Preset("vLLM", "http://localhost:8000/v1", "Qwen/Qwen3-8B", needs_key=False),
}


def address_of(base_url: str | None) -> str:
    """The address in its one spelling. There is no default: documents go only where users say."""
    written = (base_url or "").strip().rstrip("/").removesuffix("/chat/completions")
    try:
        url = httpx2.URL(written)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 65536:
        raise InputError("An endpoint needs an address that starts with http:// or https://.")
    if url.userinfo or url.query or url.fragment:
        # The address is saved and shown, so it must not be a way to carry a secret.
        raise InputError("An address cannot hold a password or a query. Give the key separately.")
    return str(url).rstrip("/")


def is_loopback(address: str) -> bool:
    host = httpx2.URL(address).host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
