import streamlit as st

from evalcore.domain.errors import NotFoundError
from evalcore.web import navigation
from evalcore.web.components import mount
from evalcore.web.i18n import language, plain, t
from evalcore.web.notices import attempt, done
from evalcore.web.pickers import nothing_yet, pick
from evalcore.web.review.content import ItemView
from evalcore.web.review.dispute import dispute_tree
from evalcore.web.review.run_picker import pick_run_and_rubric, picked_for
from evalcore.web.tasks.doing import follow_link
from evalcore.web.visitor import caller
from evalcore.workflows.review.adjudication import adjudicate, dispute_of, list_conflicts
from evalcore.workflows.review.reviewers import reviewer_name

titles = {
    "tied": plain("Tied: no label until settled"),
    "outvoted": plain("Differing, with a majority"),
    "settled": plain("Settled"),
    "corrected": plain("Graded before a correction"),
}
if task := follow_link("adjudicate"):
    picked = picked_for(task.work)
else:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        navigation.heading("adjudicate")
        picked = pick_run_and_rubric(with_judge=False)
run, rubric = picked.run.name, picked.rubric
conflicts = list_conflicts(caller(), run, rubric.name)
lists, kind = {kind: getattr(conflicts, kind) for kind in titles}, "tied"
if not task:
    with bar:
        first = next((kind for kind in lists if lists[kind]), None)
        kind = pick("conflicts", t("Items"), list(titles), titles.__getitem__, first)
listed = lists[kind]

# The item on screen stays until this person moves on, even if someone else settles it meanwhile.
places = st.session_state.setdefault("dispute_at", {})
scope = (picked.run.id, rubric.name, kind)
if places.get(scope) is None:
    places[scope] = next(iter(listed), None)
if (item_id := places[scope]) is None:
    counts = {name: len(ids) for name, ids in lists.items() if name != "corrected"}
    text = t(
        "Nothing here. Tied: {tied:,}; with a majority: {outvoted:,}; settled: {settled:,}.",
        **counts,
    )
    nothing_yet(text, "agreement", "team")

try:
    dispute = dispute_of(caller(), run, rubric.name, item_id)
except NotFoundError:  # It was a pair with a run that has been purged.
    del places[scope]
    st.rerun()
# A click runs the page again, so what its author saw is what the run before this one drew.
seen_at, seen = st.session_state.get("dispute_seen", (None, None))
seen, st.session_state["dispute_seen"] = seen if seen_at == item_id else dispute, (item_id, dispute)
item_view = ItemView(dispute.item, rubric, reviewer_name(caller()), language())
tree = dispute_tree(item_view, dispute)
mount("card", "markdown", "marks", "item_card", "review_card", key="dispute", data={"tree": tree})
if ruling := dispute.ruling:
    facts = {
        "name": ruling.reviewer,
        "label": item_view.name(ruling.label),
        "reason": ruling.reason,
    }
    st.info(t("{name} settled it as {label}: {reason}", **facts), icon=":material/balance:")
if not dispute.grades:
    text = t("It has no grades as it stands now. Grade it again.")
    navigation.link("review", text, **picked.query, answer=dispute.item.answer_key)

place = listed.index(item_id) if item_id in listed else -1
following = [each for each in listed[place + 1 :] + listed[: place + 1] if each != item_id]
names = {item_view.side(shown): t(item_view.name(item_view.side(shown))) for shown in rubric.labels}
with st.form(f"ruling_{item_id}"), st.container(horizontal=True, vertical_alignment="bottom"):
    label = st.segmented_control(t("Final label"), list(names), format_func=names.__getitem__)
    reason = st.text_input(t("Reason"))
    settling = st.form_submit_button(t("Settle it"), type="primary")
    skipping = st.form_submit_button(t("Skip"), disabled=listed == [item_id])
st.caption(t("Item {done:,} of {goal:,}", done=max(place + 1, 1), goal=max(len(listed), 1)))
if skipping:
    places[scope] = next(iter(following), None)
    st.rerun()
elif settling and label is None:
    st.error(t("Choose the final label."), icon=":material/error:")
elif settling and label is not None:
    with attempt():
        adjudicate(caller(), run, rubric.name, seen.item.id, label, reason, seen)
        places[scope] = next(iter(following), None)
        done(t("Saved."))
