"""Check our Langfuse test files against its package's types, and trace an app with that package.

There is no Langfuse server here. The spans are caught in memory, and written as its API's type.
"""

import json
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import apps
import httpx
from langfuse import Langfuse, LangfuseOtelSpanAttributes, observe, propagate_attributes
from langfuse.api import ObservationV2, ScoreV3
from langfuse.api.core.serialization import convert_and_respect_annotation_metadata
from langfuse.langchain import CallbackHandler
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic import TypeAdapter

SAMPLES = Path(__file__).resolve().parents[2] / "tests" / "transfer" / "traces"


def check_samples() -> None:
    for name, kind in (("observations", ObservationV2), ("scores", ScoreV3)):
        lines = (SAMPLES / f"langfuse-{name}.jsonl").read_text(encoding="utf-8").splitlines()
        for row in map(json.loads, lines):
            given = convert_and_respect_annotation_metadata(
                object_=row, annotation=kind, direction="read"
            )
            # The types let unknown fields pass, so a misspelt one has to be looked for.
            unknown = TypeAdapter(kind).validate_python(given).model_extra
            assert not unknown, f"{name}: {unknown}"
        print(f"Langfuse: {len(lines)} {name} of the test files fit its types")


def use_app() -> list[ObservationV2]:
    caught = InMemorySpanExporter()
    nowhere = httpx.Client(transport=httpx.MockTransport(lambda request: httpx.Response(404)))
    client = Langfuse(
        public_key="pk-check",
        secret_key="sk-check",
        base_url="http://127.0.0.1",
        httpx_client=nowhere,
        span_exporter=caught,
    )

    def ask(question: str, reply: str) -> str:
        return apps.chain(reply).invoke({"question": question}, {"callbacks": [CallbackHandler()]})

    @observe
    def chat(question: str) -> str:
        return ask(question, "收货后三十天内。")

    with propagate_attributes(session_id="s-1", user_id="u-1"):
        ask("运费多少？", "满九十九元免运费。")
        chat("发票怎么开？")
    with suppress(ConnectionError):
        ask("系统故障了吗？", "")
    client.shutdown()
    return list(map(_observation, caught.get_finished_spans()))


def _observation(span) -> ObservationV2:
    names, found = LangfuseOtelSpanAttributes, span.attributes.get
    return ObservationV2(
        id=f"{span.context.span_id:016x}",
        trace_id=f"{span.context.trace_id:032x}",
        parent_observation_id=span.parent and f"{span.parent.span_id:016x}",
        project_id="p1",
        name=span.name,
        type=found(names.OBSERVATION_TYPE).upper(),
        start_time=datetime.fromtimestamp(span.start_time / 1e9, UTC),
        end_time=datetime.fromtimestamp(span.end_time / 1e9, UTC),
        input=found(names.OBSERVATION_INPUT),
        output=found(names.OBSERVATION_OUTPUT),
        level=found(names.OBSERVATION_LEVEL),
        status_message=found(names.OBSERVATION_STATUS_MESSAGE),
        session_id=found(names.TRACE_SESSION_ID),
        user_id=found(names.TRACE_USER_ID),
    )


if __name__ == "__main__":
    check_samples()
    page = {"data": [json.loads(each.json()) for each in use_app()], "meta": {}}
    (Path(sys.argv[1]) / "observations.json").write_text(json.dumps(page), encoding="utf-8")
