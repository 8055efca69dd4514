"""The rubrics that a workspace has, by name."""

from dataclasses import replace

from evalcore.domain.errors import NotFoundError
from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Rubric
from evalcore.domain.text import normalise
from evalcore.judges.rubrics import BUILT_IN, original_of, with_traits
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import answer_search, rubrics, runs
from evalcore.translation import translate


@workflow("reviewer")
def list_rubrics(caller: Caller) -> dict[str, Rubric]:
    """The built-in rubrics as the team has changed them, then the team's own.

    Archived ones are included, so that their past results stand.
    """
    with caller.db.read() as sql:
        saved, listings = rubrics.saved(sql), rubrics.listings(sql)
    own = {name for name, each in saved.items() if not original_of(each)}
    known = {name: each for name, each in BUILT_IN.items() if name not in own}
    known |= {name: with_traits(each) for name, each in saved.items()}
    for name, (title, archived) in listings.items():
        known[name] = replace(known[name], title=title, archived=archived)
    chosen = {
        normalise(each.title or name) for name, each in known.items() if each.title or name in own
    }
    return {
        name: each if name in own or each.title else _told_apart(each, chosen)
        for name, each in known.items()
    }


@workflow("reviewer")
def rubric_named(caller: Caller, name: str) -> Rubric:
    known = list_rubrics(caller)
    if name not in known:
        raise NotFoundError(
            "There is no rubric named “{name}”. Rubrics: {known}", name=name, known=", ".join(known)
        )
    return known[name]


@workflow("reviewer")
def rubrics_for(caller: Caller, run: str) -> dict[str, Rubric]:
    """Those in use that the run has something for. Traffic has no golden answers, for one."""
    with caller.db.read() as sql:
        lacking = answer_search.parts_lacking(sql, runs.named(sql, run).id)
    known = list_rubrics(caller).items()
    return {
        name: each for name, each in known if not each.archived and lacking.isdisjoint(each.needs)
    }


def _told_apart(built_in: Rubric, chosen: set[str]) -> Rubric:
    """A title that the team chose before a built-in rubric had it stays theirs."""
    for language, words in built_in.wording.items():
        if normalise(words.title) in chosen:
            return replace(
                built_in, title=translate(Message("{name} (built in)", name=words.title), language)
            )
    return built_in
