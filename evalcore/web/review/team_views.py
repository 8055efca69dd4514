"""The parts of the Audits and team screen."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from evalcore.stats.estimate import Estimate
from evalcore.web.display import figure
from evalcore.web.i18n import plain, t
from evalcore.workflows.review.team import Reviewer


def reviewers_table(reviewers: Sequence[Reviewer]) -> None:
    def graded(each: Reviewer) -> str:
        return f"{each.graded:,}" + (f" / {each.goal:,}" if each.goal else "")

    def rate(estimate: Estimate) -> str:
        return figure(estimate) + (f", n = {estimate.n:,}" if estimate.n else "")

    rows = [
        {
            plain("Reviewer"): each.name,
            plain("Graded"): graded(each),
            plain("Blind"): f"{each.blind:,}",
            plain("Seconds an item"): "–" if each.seconds is None else f"{each.seconds:.1f}",
            plain("Matches other reviewers"): rate(each.with_others),
            plain("Matches the judge"): rate(each.with_judge),
        }
        for each in reviewers
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)
    if len(reviewers) > 1:
        st.caption(
            t(
                "Each rate is on that person's own items. Someone who gets the disputed or "
                "doubtful ones will match less often, however careful they are."
            )
        )
