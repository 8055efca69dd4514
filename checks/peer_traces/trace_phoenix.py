"""Trace the apps into a real Phoenix, and export its spans and annotations in every way."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import apps
import phoenix_server
from openinference.instrumentation import using_attributes
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from phoenix.client import Client


def use_apps(address: str) -> list[str]:
    """The ids of all the spans that were sent."""
    provider, sent = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(f"{address}/v1/traces")))
    provider.add_span_processor(SimpleSpanProcessor(sent))
    LlamaIndexInstrumentor().instrument(tracer_provider=provider)
    LangChainInstrumentor().instrument(tracer_provider=provider)
    index = apps.llamaindex_index()
    with using_attributes(session_id="s-1", user_id="u-1", tags=["web"], metadata={"city": "杭州"}):
        apps.query_engine(index, "七个工作日。").query("退款多久到账？我的手机是13812345678")
        apps.query_engine(index, "运费不退。", rerank=True).query("退款退全部吗？")
    apps.chat_engine(index, "收货后三十天内。").chat("发票怎么开？")
    apps.chain("满九十九元免运费。").invoke({"question": "运费多少？"})
    with suppress(ConnectionError):
        apps.chain("").invoke({"question": "系统故障了吗？"})
    provider.shutdown()
    return [f"{span.context.span_id:016x}" for span in sent.get_finished_spans()]


def export(client: Client, sent: list[str], folder: Path) -> None:
    _wait(lambda: len(client.spans.get_spans_dataframe(project_identifier="default")) == len(sent))
    frame = client.spans.get_spans_dataframe(project_identifier="default")
    roots = frame[frame["parent_id"].isna() & (frame["span_kind"] != "EMBEDDING")]
    asked = roots["attributes.input.value"].fillna("")
    first, second = (roots[asked.str.contains(each)].index[0] for each in ("多久", "全部"))
    for span, name, kind, label, score in (
        (first, "user_feedback", "HUMAN", "thumbs-up", 1),
        (second, "user_feedback", "HUMAN", "thumbs-down", 0),
        (second, "feedback", "LLM", "good", 1),
    ):
        client.spans.add_span_annotation(
            span_id=span,
            annotation_name=name,
            annotator_kind=kind,
            label=label,
            score=score,
            sync=True,
        )
    notes = client.spans.get_span_annotations_dataframe(span_ids=sent, project_identifier="default")
    # Parquet cannot hold the annotations' metadata, which is empty.
    for name, table in (("spans", frame), ("annotations", notes.drop(columns="metadata"))):
        table.to_csv(folder / f"{name}.csv")
        table.to_parquet(folder / f"{name}.parquet")
        # Written as records, a frame loses its index, which is where annotations have their span.
        records = table if name == "spans" else table.reset_index()
        records.to_json(folder / f"{name}.jsonl", orient="records", lines=True, force_ascii=False)
    for name, rows in (
        ("spans", client.spans.get_spans(project_identifier="default", limit=1000)),
        (
            "annotations",
            client.spans.get_span_annotations(span_ids=sent, project_identifier="default"),
        ),
    ):
        (folder / f"{name}.json").write_text(json.dumps(rows), encoding="utf-8")


def _wait(is_done) -> None:
    deadline = time.monotonic() + 120
    while not is_done():
        if time.monotonic() > deadline:
            sys.exit("Phoenix did not take in every span.")
        time.sleep(1)


if __name__ == "__main__":
    into = Path(sys.argv[1])
    with phoenix_server.running(into) as address:
        export(Client(base_url=address), use_apps(address), into)
