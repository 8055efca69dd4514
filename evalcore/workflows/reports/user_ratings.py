"""How a run's figures go with the ratings that its users gave."""

from evalcore.domain.messages import Message
from evalcore.domain.user_ratings import RatingScale
from evalcore.stats.correlation import spearman
from evalcore.stats.estimate import MOST_LEFT_OUT, Estimate
from evalcore.stats.intervals import mean
from evalcore.workflows.reports.results import Figures, RatingAgreement
from evalcore.workflows.reports.values import Values

_FEWEST_RATINGS = 5


def rating_correlation(values: Values) -> Figures:
    ratings, conversations = values.answers["user_rating"], values.answers["conversation"]
    figures = {}
    for name in values.metrics.columns:
        both = ratings.notna() & values.metrics[name].notna()
        if both.sum() >= _FEWEST_RATINGS:
            figures[name] = spearman(ratings[both], values.metrics[name][both], conversations[both])
    return dict(sorted(figures.items(), key=lambda item: -abs(item[1].value or 0)))


def rating_agreement(values: Values) -> dict[str, RatingAgreement]:
    """By rubric. The share that agree is from the verdicts that stand for the run.

    Few users rate, so the two pass rates take every verdict: picking by rating cannot move them.
    """
    ratings = values.answers["user_rating"].dropna()
    middle = RatingScale(ratings.min(), ratings.max()).middle if len(ratings) else 0
    liked = ratings[ratings != middle] > middle
    found = {}
    for name, table in values.label_tables.items():
        both = table.items.assign(passed=table.passed(table.items["verdict"]))
        both = both.join(liked.rename("liked"), on="answer_id", how="inner").dropna(subset="passed")
        if table.passes and len(both):
            up, down = both[both["liked"]], both[~both["liked"]]
            is_partial = table.standing["verdict"].isna().mean() > MOST_LEFT_OUT
            fair = both[both.index.isin(table.standing.index) & ~is_partial]
            found[name] = RatingAgreement(
                mean(fair["passed"] == fair["liked"], fair["conversation"]),
                mean(up["passed"], up["conversation"]),
                mean(down["passed"], down["conversation"]),
            )
    return found


def agreement_in_words(rubric: str, found: RatingAgreement) -> list[Message]:
    up, down = found.passes_liked, found.passes_disliked
    if found.agreement.n:
        first = Message(
            "{rubric}: the judge agrees with users on {rate} of the {n:,} {n:answer|answers} that "
            "both have rated.",
            rubric=rubric,
            rate=_share(found.agreement),
            n=found.agreement.n,
        )
    else:
        first = Message(
            "{rubric}: the rated answers that the judge has scored are no random sample.",
            rubric=rubric,
        )
    if not (up.n and down.n):
        return [first, Message("Users rated all of those alike, so this says little of the judge.")]
    passes = Message(
        "It passes {up} of the {liked:,} that they liked, and {down} of the {disliked:,} that they "
        "disliked.",
        up=_share(up),
        liked=up.n,
        down=_share(down),
        disliked=down.n,
    )
    return [first, passes]


def _share(figure: Estimate) -> str:
    bounds = "" if figure.low is None else f" ({figure.low:.0%}–{figure.high:.0%})"
    return f"{figure.value:.0%}{bounds}"
