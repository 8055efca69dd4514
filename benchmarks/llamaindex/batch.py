"""LlamaIndex's BatchEvalRunner on the rows from standard input. It runs in its own environment."""

import asyncio
import json
import sys
import time

from llama_index.core.evaluation import BatchEvalRunner, CorrectnessEvaluator
from llama_index.llms.openai import OpenAI

url, concurrency = sys.argv[1], int(sys.argv[2])
rows = json.load(sys.stdin)
# It accepts only the names of OpenAI's models. Every call goes to `url`.
llm = OpenAI(model="gpt-4o-mini", api_base=url, api_key="none")
runner = BatchEvalRunner({"correctness": CorrectnessEvaluator(llm=llm)}, workers=concurrency)


async def evaluate(rows):
    results = await runner.aevaluate_response_strs(
        queries=[row["question"] for row in rows],
        response_strs=[row["answer"] for row in rows],
        reference=[row["golden_answer"] for row in rows],
    )
    assert [result.passing for result in results["correctness"]] == [True] * len(rows)


async def main():
    await evaluate(rows[:2])
    clock, cpu = time.perf_counter(), time.process_time()
    await evaluate(rows)
    print(json.dumps([time.perf_counter() - clock, time.process_time() - cpu]))


asyncio.run(main())
