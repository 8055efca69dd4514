"""The dialogs that open from the review card."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from evalcore.domain import limits
from evalcore.domain.errors import ConflictError
from evalcore.domain.questions import Question
from evalcore.domain.ratings import Item
from evalcore.web import navigation
from evalcore.web.documents.page_view import open_cited
from evalcore.web.i18n import paragraph, plain, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.notices import attempt, done
from evalcore.web.visitor import caller
from evalcore.workflows.documents import pages
from evalcore.workflows.questions.drafting import get_question
from evalcore.workflows.questions.question_sets import list_sets
from evalcore.workflows.review import follow_up, grading, keeping
from evalcore.workflows.review.follow_up import FixPreview, StandIn
from evalcore.workflows.review.grading import ReviewScope


def open_dialog(ask: str, scope: ReviewScope, item_id: int) -> None:
    dialogs = {
        "calls": (t("Prompt and reply"), _show_calls),
        "cause": (t("New cause"), _add_cause),
        "fix": (t("Golden answer is wrong"), _fix_golden_answer),
        "send": (t("Add to a set"), _add_to_set),
    }
    if ask == "page":
        revision_id = follow_up.item_of(caller(), scope, item_id).revision_id
        open_cited(pages.pages_cited(caller(), revision_id))
    elif ask in dialogs:
        title, body = dialogs[ask]
        item = follow_up.item_of(caller(), scope, item_id)
        st.session_state.pop("golden_seen", None)
        st.dialog(title, width="large" if ask == "calls" else "medium")(body)(scope, item)


def show_last_fix() -> bool:
    """How the last fix of a golden answer is going. True while it is being judged."""
    run, fixed = st.session_state.get("last_fix", (None, None))
    if not fixed or run != st.query_params.get("run", run if "task" in st.query_params else ""):
        return False
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            judging = fixed.judging and show_jobs("judge")
            if fixed.left:
                lines = (
                    t("The golden answer is corrected, but not all is judged again."),
                    *map(t, fixed.left),
                )
                st.warning(" ".join(lines), icon=":material/warning:")
        if not judging:
            navigation.link("judge", run=run)
            st.button(t("Dismiss"), on_click=st.session_state.pop, args=("last_fix",))
    return bool(judging)


def _show_calls(scope: ReviewScope, item: Item) -> None:
    calls = grading.calls_behind(caller(), scope, item.id)
    if not calls:
        st.write(t("This verdict needed no call to the model."))
    for call in calls:
        facts = [t("Model: {name}", name=call.model)]
        if call.prompt_tokens is not None and call.completion_tokens is not None:
            sent, received = call.prompt_tokens, call.completion_tokens
            facts.append(t("{sent:,} tokens in, {received:,} out", sent=sent, received=received))
        if call.milliseconds is not None:
            facts.append(t("{seconds:.1f} s", seconds=call.milliseconds / 1000))
        st.caption(" · ".join(facts))
        prompt, reply = st.columns([3, 2])
        prompt.code(call.prompt, language=None, wrap_lines=True, height=440)
        reply.code(call.reply, language=None, wrap_lines=True, height=440)


def _add_cause(_scope: ReviewScope, _item: Item) -> None:
    with st.form("cause", border=False):
        name = st.text_input(
            t("A cause for the whole team to use"), max_chars=limits.NAME_CHARACTERS
        )
        if st.form_submit_button(t("Add the cause"), type="primary"):
            with attempt():
                grading.add_cause(caller(), name)
                _reload_card(t("Saved."))


def _fix_golden_answer(scope: ReviewScope, item: Item) -> None:
    # The question is kept as the dialog first showed it, so saving cannot overwrite a later edit.
    if "golden_seen" not in st.session_state:
        st.session_state["golden_seen"] = get_question(caller(), item.question_id)
    question = st.session_state["golden_seen"]
    golden, rated = question.golden, item.case.golden
    st.text(golden.question)
    if (golden.golden_answers, golden.answerable) != (rated.golden_answers, rated.answerable):
        st.info(t("It has been changed since this run. This is how it stands now."))
    if caller().can("expert"):
        _fix_form(scope.run.name, question)
    else:
        st.text("\n".join(golden.golden_answers))
    with st.form("flag", border=caller().can("expert")):
        reason = st.text_input(t("Flag it for an expert: what is wrong?"), max_chars=2000)
        if st.form_submit_button(t("Flag it")):
            with attempt():
                follow_up.flag_golden(caller(), question.id, question.revision_id, reason)
                _reload_card(t("Flagged. The question is back in the vetting queue."))


def _fix_form(run: str, question: Question) -> None:
    golden, preview = question.golden, follow_up.preview_fix(caller(), run, question.id)
    with st.container(border=True):
        answers = [
            st.text_area(t("Golden answer"), each, height="content", key=f"golden_{place}")
            for place, each in enumerate(golden.golden_answers or [""])
        ]
        answers.append(st.text_input(t("Another right answer (optional)")))
        unanswerable = st.checkbox(
            t("The documents do not answer this question."), not golden.answerable, key="no_answer"
        )
        st.markdown(t(preview.loss))
        stand_in = _choose_judge(preview)
        label = t("Fix it and judge again") if preview.able or stand_in else t("Fix it")
        if not st.button(label, type="primary", key="fix_golden"):
            return
        with attempt():
            try:
                fixed = follow_up.fix_golden(
                    caller(), run, question, answers, not unanswerable, stand_in
                )
            except ConflictError:
                now = st.session_state["golden_seen"] = get_question(caller(), question.id)
                theirs = " / ".join(now.golden.golden_answers) or "–"
                st.info(t("It now says: {text}. Fix it again to replace that.", text=theirs))
                raise
            st.session_state["last_fix"] = (run, fixed if fixed.judging or fixed.left else None)
            if stand_in:
                st.query_params.pop("judge", None)
            _reload_card(paragraph(fixed.said))


def _choose_judge(preview: FixPreview) -> StandIn | None:
    """Say who will judge again, and offer another judge in the place of one that cannot."""
    if able := ", ".join(dict.fromkeys(each.name for each in preview.able)):
        st.markdown(t("“{name}” will judge the corrected items again.", name=able))
    for name, kind in dict.fromkeys((each.name, each.kind) for each in preview.unable):
        if kind == "recorded":
            st.markdown(
                t("The verdicts of “{name}” were imported, so it cannot judge again.", name=name)
            )
        else:
            st.markdown(t("“{name}” is not set up here, so it cannot judge again.", name=name))
    if not preview.stand_ins:
        return None

    def title(choice: StandIn | None) -> str:
        if choice is None:
            return plain("Nobody for now")
        return choice.endpoint or plain("The local judge")

    # Another judge would change the run's figures, so only one of the same name is suggested.
    options, names = [None, *preview.stand_ins], {each.name for each in preview.unable}
    start = next((n for n, each in enumerate(options) if each and each.name in names), 0)
    chosen = st.selectbox(t("Judge it with"), options, start, format_func=title)
    if chosen:
        st.caption(t("It judges the whole run, and the run's figures then come from it."))
    return chosen


def _add_to_set(scope: ReviewScope, item: Item) -> None:
    golden = item.case.golden
    names = [each.name for each in list_sets(caller()) if each.id != scope.run.set_id]
    with st.form("send", border=False):
        st.caption(t("It goes in as a draft. Once approved, it tests every run on that set."))
        name = st.selectbox(
            t("Set"),
            names,
            accept_new_options=True,
            placeholder=t("Choose one, or type a new name"),
        )
        question = st.text_area(t("Question"), golden.question, height="content")
        answer = st.text_area(
            t("Golden answer"), "".join(golden.golden_answers[:1]), height="content"
        )
        if st.form_submit_button(t("Add to a set"), type="primary"):
            answers = tuple(each for each in (answer, *golden.golden_answers[1:]) if each.strip())
            case = replace(golden, question=question, golden_answers=answers)
            with attempt():
                draft = keeping.as_draft(case, scope.run, item.answer_key)
                keeping.send_to_set(caller(), name or "", draft)
                done(t("Added to “{name}” as a draft.", name=name))


def _reload_card(text: str) -> NoReturn:
    """Close the dialog, and open the queue again so that the card shows the change."""
    st.session_state["card_changes"] = st.session_state.get("card_changes", 0) + 1
    done(text)
