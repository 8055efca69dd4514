"""Estimates on a screen: one by itself, or several in a table that leads to their items."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.stats.estimate import Estimate
from evalcore.web import navigation
from evalcore.web.display import figure
from evalcore.web.i18n import plain, t
from evalcore.workflows.agreement.report_card import Slice


def show_estimate(label: str, estimate: Estimate, pattern: str, help: str | None = None) -> None:
    """`label` and `help` are Markdown."""
    with st.container(gap=None):
        st.metric(
            label, "–" if estimate.value is None else f"{estimate.value:{pattern}}", help=help
        )
        if estimate.reason:
            st.caption(t(estimate.reason))
        else:
            low, high = f"{estimate.low:{pattern}}", f"{estimate.high:{pattern}}"
            st.caption(t("{low} to {high}, n = {n:,}", low=low, high=high, n=estimate.n))


def show_table(estimates: Mapping[str, Estimate | None]) -> None:
    """The keys are plain text. Values have four decimal places, as the command prints them."""
    rows = [
        (name, figure(each, ".4f"), each.n, plain(each.reason) if each.reason else "")
        for name, each in estimates.items()
        if each is not None
    ]
    columns = [plain("Statistic"), plain("Value (95% interval)"), "n", plain("Note")]
    st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True, height="content")


def show_slices(
    heading: str,
    slices: Mapping[str, Slice],
    parameter: str,
    query: Mapping[str, str],
    titles: Mapping[str, str] | None = None,
) -> None:
    """Agreement within each slice. Its button lists its disagreements, filtered by `parameter`."""
    names, key, see = list(slices), f"slices_{parameter}", t("See the disagreements")
    frame = pd.DataFrame(
        {
            heading: [(titles or {}).get(name, name) for name in names],
            "bar": [each.accuracy.value for each in slices.values()],
            plain("Agreement (95% interval)"): [figure(each.accuracy) for each in slices.values()],
            "Kappa": [figure(each.cohen_kappa, ".2f") for each in slices.values()],
            "n": [each.accuracy.n for each in slices.values()],
            "items": [
                None if each.accuracy.value in (None, 1) else see for each in slices.values()
            ],
        }
    )
    columns: dict[str, Any] = {
        "bar": st.column_config.ProgressColumn("", min_value=0, max_value=1, format=" "),
        "items": st.column_config.ButtonColumn("", type="tertiary", key=key),
    }
    st.dataframe(frame, hide_index=True, column_config=columns, placeholder="")
    if clicked := st.session_state.get(key):
        chosen = {parameter: names[clicked["row"]], "show": "disagreements"}
        navigation.go("answers", **{**query, **chosen})
