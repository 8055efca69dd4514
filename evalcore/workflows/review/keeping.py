"""Keeping the questions of some answers as golden drafts, so that later runs are tested on them."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden, Question
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import answer_search, questions, runs, scores, sets
from evalcore.workflows.questions import drafting

# Each draft costs an expert a minute or so, and more than this is a slip rather than a plan.
_MOST_AT_ONCE = 2000


@workflow("expert")
def send_to_set(caller: Caller, set_name: str, golden: Golden) -> Question:
    with caller.db.write() as sql:
        known = sets.find(sql, set_name)
        if known and questions.with_identity(sql, known.id, golden.identity):
            raise InputError("The set “{name}” has this question already.", name=set_name)
        return drafting.save_draft(caller, set_name, golden)


@workflow("expert")
def send_answers_to_set(
    caller: Caller, run: str, answer_ids: Sequence[int], set_name: str
) -> list[Message]:
    if len(answer_ids) > _MOST_AT_ONCE:
        raise InputError("Add at most {most:,} at a time. Narrow the filters.", most=_MOST_AT_ONCE)
    with caller.db.write() as sql:
        source, chosen = runs.named(sql, run), sets.find_or_add(sql, set_name, caller.name)
        known = {each.golden.identity for each in questions.in_set(sql, chosen.id)}
        keys, drafts = answer_search.keys_of(sql, answer_ids), dict[str, Golden]()
        for id_, case in zip(sorted(keys), scores.cases(sql, answer_ids).values(), strict=True):
            if (identity := case.golden.identity) not in known:
                drafts.setdefault(identity, as_draft(case.golden, source, keys[id_]))
        drafting.add_drafts(sql, chosen.id, list(drafts.values()), caller.name)
    said = [Message("Drafts added to “{name}”: {count:,}.", name=chosen.name, count=len(drafts))]
    if left := len(keys) - len(drafts):
        said.append(Message("Left out as repeats, or as the set has them: {count:,}.", count=left))
    return said


def as_draft(golden: Golden, run: Run, answer_key: str) -> Golden:
    """The question, saying where it came from."""
    source = {"from_run": run.name, "from_answer": answer_key}
    return replace(
        golden, origin="user" if run.traffic else "failure", metadata=golden.metadata | source
    )
