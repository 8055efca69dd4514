"""The layer of a RAG system at which an answer went wrong, and what to look at there."""

from dataclasses import dataclass
from typing import Literal

from evalcore.domain.messages import Message

Failure = Literal[
    "error", "not_retrieved", "ranked_low", "unfaithful", "wrong", "incomplete", "unsorted"
]

# Models lean on the first few contexts, so evidence below these is ranked low even within k.
_HIGH_RANKS = 3


@dataclass(frozen=True, slots=True)
class Diagnosis:
    title: Message
    layer: Message
    advice: Message


DIAGNOSES: dict[Failure, Diagnosis] = {
    "error": Diagnosis(
        Message("No answer"),
        Message("The system itself"),
        Message("The system failed or timed out. Read the errors, then resume the run."),
    ),
    "not_retrieved": Diagnosis(
        Message("Not retrieved"),
        Message("Retrieval"),
        Message("Check that the document is indexed, then look at parsing and chunking."),
    ),
    "ranked_low": Diagnosis(
        Message("Ranked low"),
        Message("Ranking"),
        Message("The passage was found, but below others. Add or tune the reranker."),
    ),
    "unfaithful": Diagnosis(
        Message("Retrieved but unfaithful"),
        Message("Generation"),
        Message("The answer says what its contexts do not. Make the prompt keep to them."),
    ),
    "wrong": Diagnosis(
        Message("Faithful but wrong"),
        Message("Generation"),
        Message(
            "The answer keeps to its contexts yet misses the point. Look at the prompt and "
            "the model, and check the golden answer."
        ),
    ),
    "incomplete": Diagnosis(
        Message("Incomplete"),
        Message("Retrieval or generation"),
        Message(
            "The answer leaves out a key point. Check that every point is in its contexts, and "
            "that the prompt allows a full answer."
        ),
    ),
    "unsorted": Diagnosis(
        Message("Wrong, layer unknown"),
        Message("Unknown layer"),
        Message("To sort these, have the system report its contexts and judge faithfulness."),
    ),
}


def failure_of(
    *,
    failed: bool,
    rank: int | None,
    correct: bool | None,
    faithful: bool | None,
    k: int,
    complete: bool | None = None,
) -> Failure | None:
    """The first layer that went wrong, or None when nothing is known to have.

    `rank` is that of the first wanted context: 0 when there was none, None when it is unknown.
    An answer that nobody has rated fails only when its evidence is not in the top k. A wrong
    answer misses key points too, so only one that is not known to be wrong is incomplete.
    """
    if failed:
        return "error"
    missed = rank is not None and not 0 < rank <= k
    if False not in (correct, faithful, complete) and (correct or complete or not missed):
        return None
    if rank == 0:
        return "not_retrieved"
    if rank is not None and rank > min(k, _HIGH_RANKS):
        return "ranked_low"
    if complete is False and False not in (correct, faithful):
        return "incomplete"
    if faithful is None:
        return "unsorted"
    return "wrong" if faithful else "unfaithful"
