"""The parts of the Agreement screen."""

import streamlit as st

from evalcore.domain.errors import EvalcoreError
from evalcore.domain.reviews import cause_name
from evalcore.web import navigation
from evalcore.web.agreement.figures import show_estimate, show_slices, show_table
from evalcore.web.display import figure, label_name
from evalcore.web.i18n import plain, t
from evalcore.web.review.run_picker import PickedRun
from evalcore.web.visitor import caller
from evalcore.workflows.agreement import sentences, trust
from evalcore.workflows.agreement.report_card import Agreement
from evalcore.workflows.agreement.ticks import TickAgreement

_WANT_GRADES = ("no_audit", "grade_more", "one_label")


def conclusion(report: Agreement, picked: PickedRun) -> None:
    decision, *reasons = map(t, sentences.advice(report.conclusion))
    show, icon = {
        "trust": (st.success, "check_circle"),
        "distrust": (st.error, "cancel"),
    }.get(report.conclusion.decision, (st.info, "help"))
    with st.container(horizontal=True, vertical_alignment="center"):
        show(f"**{decision}** {' '.join(reasons)}", icon=f":material/{icon}:")
        if report.conclusion.decision == "distrust":
            navigation.link("improve", **picked.query)
        elif report.conclusion.decision == "unscored":
            navigation.link("judge", run=report.run, rubric=report.rubric)
        elif report.conclusion.decision in _WANT_GRADES and not report.conclusion.hangs_on_ties:
            navigation.link("team", **picked.query)


def side_by_side(report: Agreement) -> None:
    terms, like_for_like = report.equal_terms, t("Matches one reviewer")
    how = t("Both sides are scored against the same reviewer, on the same answers, ties included.")
    judge, people = st.columns([3, 2] if terms.judge.n else 2, border=True)
    with judge:
        st.markdown(t("**The judge against people**"))
        with st.container(horizontal=True):
            if terms.judge.n:
                show_estimate(like_for_like, terms.judge, ".1%", how)
            settled = t("Against the majority or the ruling. Open ties are left out.")
            show_estimate(t("Same label (accuracy)"), report.accuracy, ".1%", settled)
            show_estimate(t("Cohen's kappa"), report.cohen_kappa, ".3f")
            if report.weighted_kappa:
                near = t("Counts a near miss on the scale as less wrong than a far one.")
                show_estimate(t("Weighted kappa"), report.weighted_kappa, ".3f", near)
    with people:
        st.markdown(t("**People against each other**"))
        if report.humans.accuracy.n:
            with st.container(horizontal=True):
                person = terms.person if terms.judge.n else report.humans.accuracy
                show_estimate(like_for_like, person, ".1%")
                show_estimate(t("Krippendorff's alpha"), report.humans.krippendorff_alpha, ".3f")
        else:
            st.caption(
                t("No item has two reviewers yet. Their agreement is the judge's yardstick.")
            )
            navigation.link(
                "tasks", t("Set up an overlap"), new="audit", run=report.run, rubric=report.rubric
            )
    st.caption(
        t(
            "Kappa and alpha are agreement beyond chance: 0 is guessing, and 1 is perfect. "
            "The ranges are 95% intervals."
        )
    )


def ticks(found: TickAgreement) -> None:
    st.subheader(t("Key point by key point"), anchor=False)
    sides = (
        (t("**The judge against people**"), found.judge),
        (t("**People against each other**"), found.people),
    )
    for column, (title, match) in zip(st.columns(2, border=True), sides, strict=True):
        with column:
            st.markdown(title)
            if not match.answers:
                st.caption(t("No key point has been ticked by both sides yet."))
                continue
            with st.container(horizontal=True):
                show_estimate(t("Same tick"), match.accuracy, ".1%")
                show_estimate(t("Cohen's kappa"), match.cohen_kappa, ".3f")
            st.caption(t("n counts the key points of {n:,} {n:answer|answers}.", n=match.answers))
    if found.tied:
        tied = t(
            "Reviewers are tied on {n:,} {n:point|points}, which the judge's figures leave out. "
            "Those are the hard ones, so the figures may flatter the judge.",
            n=found.tied,
        )
        st.caption(tied)


def confusion(report: Agreement, picked: PickedRun) -> None:
    st.subheader(t("Who said what"), anchor=False)
    names = {label: label_name(picked.rubric, label) for label in picked.rubric.labels}
    widths = [1.3, *[1] * len(names), 1.8]
    with st.container(gap="xsmall", key="confusion"):
        _, *heads, last = st.columns(widths, vertical_alignment="bottom", gap="xsmall")
        for head, name in zip(heads, names.values(), strict=True):
            head.caption(t("Judge: {name}", name=name))
        last.caption(t("Judge agreed (recall)"))
        for human, row in report.confusion.items():
            first, *cells, last = st.columns(widths, vertical_alignment="center", gap="xsmall")
            first.caption(t("People: {name}", name=names[human]))
            for cell, (verdict, count) in zip(cells, row.items(), strict=True):
                text = (
                    f":green-badge[✓ {count:,}]" if human == verdict else f":red-badge[✗ {count:,}]"
                )
                if cell.button(
                    text if count else "0",
                    key=f"cell_{human}_{verdict}",
                    disabled=not count,
                    width="stretch",
                ):
                    filters = {"human": human, "verdict": verdict, "basis": report.basis}
                    navigation.go("answers", **picked.query, **filters)
            last.text(figure(report.recall[human]))
    wrong_passes, wrong_fails = report.false_pass_rate, report.false_fail_rate
    if wrong_passes and wrong_fails and wrong_passes.n and wrong_fails.n:
        rates = {"passed": figure(wrong_passes), "failed": figure(wrong_fails)}
        st.write(
            t("It passes {passed} of the bad answers, and fails {failed} of the good.", **rates)
        )
    label = t("List all the disagreements")
    navigation.link("answers", label, **picked.query, show="disagreements", basis=report.basis)


def weak_spots(report: Agreement, picked: PickedRun) -> None:
    st.subheader(t("Where the judge goes wrong"), anchor=False)
    query = picked.query | {"basis": report.basis}
    titles = [t("By category"), t("By answer length"), t("Over time"), t("Blind against assisted")]
    category, length, period, basis, causes = st.tabs([*titles, t("Tagged causes")])
    with category:
        if report.by_category:
            worst_first = sorted(report.by_category.items(), key=lambda p: p[1].accuracy.value or 0)
            show_slices(plain("Category"), dict(worst_first), "category", query)
        else:
            st.caption(t("These questions have no categories."))
    with length:
        show_slices(plain("Characters"), report.by_length, "length", query)
    with period:
        show_slices(plain("Graded from"), report.by_period, "period", query)
    with basis:
        names = {"blind": plain("Blind"), "assisted": plain("With a verdict in view")}
        slices = {str(name): each for name, each in report.by_basis.items()}
        show_slices(plain("Grades"), slices, "basis", query, names)
    with causes, st.container(horizontal=True):
        if not report.causes:
            st.caption(t("Nobody has tagged a cause on the review card yet."))
        for cause, count in report.causes.items():
            label = f"{t(cause_name(cause))} · {count:,}"
            navigation.link("answers", label, **picked.query, cause=cause)


def details(report: Agreement) -> None:
    terms = report.equal_terms
    if sentence := sentences.against_a_person(terms.difference):
        st.markdown(f"**{t(sentence)}**")
        with st.container(horizontal=True):
            show_estimate(t("The judge matches a reviewer"), terms.judge, ".1%")
            show_estimate(t("Another reviewer matches them"), terms.person, ".1%")
            show_estimate(t("The gap"), terms.difference, "+.1%")
    pairs = {
        plain(
            "Cohen's kappa, {one} and {other}", one=pair.reviewers[0], other=pair.reviewers[1]
        ): pair.cohen_kappa
        for pair in report.humans.pairs
    }
    show_table(
        {
            plain("Same label (accuracy)"): report.accuracy,
            plain("Cohen's kappa"): report.cohen_kappa,
            plain("Weighted kappa"): report.weighted_kappa,
            plain("Rank correlation"): report.rank_correlation,
            plain("Gwet's AC1"): report.gwet_ac1,
            plain("False-pass rate"): report.false_pass_rate,
            plain("False-fail rate"): report.false_fail_rate,
            plain("Between people: Krippendorff's alpha"): report.humans.krippendorff_alpha,
            plain("Between people: Fleiss' kappa"): report.humans.fleiss_kappa,
            **pairs,
        }
    )
    if caller().can("expert"):
        _trust_threshold_form(report)


def _trust_threshold_form(report: Agreement) -> None:
    shown = report.conclusion.bar
    key = f"bar/{report.rubric}/{shown}"

    # As a callback, this has the bar that was on screen, and not the one that the next run reads.
    def save() -> None:
        try:
            trust.set_bar(caller(), report.rubric, st.session_state[key], seen=shown)
        except EvalcoreError as error:
            st.session_state["bar_refused"] = error.message

    with st.form("bar", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        label = t("Your team trusts a judge from this kappa up")
        st.number_input(label, 0.05, 0.95, shown, 0.05, key=key, width=320)
        st.form_submit_button(t("Save the bar"), on_click=save)
    if refusal := st.session_state.pop("bar_refused", None):
        st.error(t(refusal), icon=":material/error:")
