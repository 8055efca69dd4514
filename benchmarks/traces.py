"""Importing 100,000 traced turns, and the same files again: `python -m benchmarks.traces`."""

import argparse
import json
import random
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.budgets import memory_of, timed
from evalcore.formats.masking import Masker
from tests.support.product import Product

_WORDS = (
    "退款",
    "运费",
    "发票",
    "订单",
    "会员",
    "积分",
    "客服",
    "申请",
    "工作日",
    "商品",
    "优惠券",
)
_PASSAGES = 20_000


def write_exports(folder: Path, size: int) -> list[Path]:
    """Langfuse's three tables. A session has four turns, and a turn retrieves three passages."""
    draw = random.Random(1)

    def text(words: int) -> str:
        return "".join(draw.choices(_WORDS, k=words)) + "。"

    passages = [f"自2026-01-{n % 28 + 1:02}起，{text(55)}" for n in range(_PASSAGES)]
    paths = [folder / f"{name}.jsonl" for name in ("traces", "observations", "scores")]
    with ExitStack() as stack:
        traces, observations, scores = (
            stack.enter_context(p.open("w", encoding="utf-8")) for p in paths
        )
        for n in range(size):
            trace, start = f"{draw.getrandbits(128):032x}", datetime(2026, 11, 1, tzinfo=UTC)
            at = [(start + timedelta(seconds=n * 20 + s)).isoformat() for s in (0, 0.2, 0.8, 2)]
            question = text(10) + f"手机138{n:08}" * (n % 10 == 0)
            said = {"input": {"question": question}, "output": text(60)}
            found = [
                {"page_content": passages[k], "metadata": {"source": f"{k // 50}.md"}}
                for k in draw.sample(range(_PASSAGES), 3)
            ]
            whose = {"sessionId": f"s{n // 4}", "userId": f"u{n // 12}", "tags": ["web"]}
            rows = [(traces, {"id": trace, "timestamp": at[0], "name": "chat", **whose, **said})]
            for name, kind, first, last, more in (
                ("chat", "CHAIN", 0, 3, said | {"parentObservationId": None}),
                ("find", "RETRIEVER", 0, 1, {"input": question, "output": found}),
                ("say", "GENERATION", 1, 3, {"model": "m", "completionStartTime": at[2]}),
            ):
                span = {"id": f"{name}{n}", "traceId": trace, "parentObservationId": f"chat{n}"}
                span |= {"name": name, "type": kind, "startTime": at[first], "endTime": at[last]}
                rows.append((observations, span | more))
            if n % 5 == 0:
                score = {"traceId": trace, "name": "user-feedback", "source": "API"}
                rows.append((scores, score | {"value": n % 2, "timestamp": at[3]}))
            for file, row in rows:
                file.write(json.dumps(row, ensure_ascii=False) + "\n")
    return paths


def masking_growth() -> float:
    """The most that masking slows when one of the hardest texts is made ten times as long."""

    def seconds(text: str) -> float:
        started = time.process_time()
        Masker("").text(text)
        return time.process_time() - started

    units = ("1", "1 ", "a@", "a.", "+1-", "13812345678,", "电话 123456 ", "a@b.")
    return max(seconds(u * 50_000 + "@") / max(seconds(u * 5_000 + "@"), 0.01) for u in units)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100_000)
    size = parser.parse_args().turns
    with tempfile.TemporaryDirectory() as scratch, Product(Path(scratch) / "workspace") as product:
        paths = write_exports(Path(scratch), size)
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        for turn in ("new", "again"):
            cost = timed(product, "import", "traces", *paths, "--run", "live")
            print(f"{size:,} turns in {megabytes:.0f} MB, {turn}: {cost}", flush=True)
        with Product(Path(scratch) / "served") as served:
            served.serve()
            cost = timed(served, "import", "traces", *paths, "--run", "live")
            print(f"through a server: {cost}; the server {memory_of(served, 'VmHWM')} MB")
    print(f"masking ten times the text takes at most {masking_growth():.0f} times as long")


if __name__ == "__main__":
    main()
