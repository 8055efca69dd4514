"""The routes' results, with the names that `--json` adds to them."""

from dataclasses import dataclass, fields
from typing import Any, Self

from evalcore.stats.estimate import Estimate
from evalcore.workflows.reports import comparison, comparison_wording, gate, results, wording


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure(Estimate):
    """A run's estimate on one metric. `n` answers were scored, of the `total` that were due.

    Of a retrieval metric's scores, some may be `guessed` from the golden answer's keywords.
    """

    total: int
    guessed: int = 0

    def as_json(self) -> dict[str, float | int | str | None]:
        return (
            Estimate.as_json(self)
            | {"total": self.total}
            | ({"guessed": self.guessed} if self.guessed else {})
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(results.Report):
    """A run's metrics with their 95% intervals, overall and for each group of questions."""

    metrics: dict[str, Figure]  # type: ignore[assignment]
    by_category: dict[str, dict[str, Estimate]]
    by_difficulty: dict[str, dict[str, Estimate]]
    by_document: dict[str, dict[str, Estimate]]
    by_week: dict[str, dict[str, Estimate]]
    warnings: list[str]

    @classmethod
    def _of(cls, found: results.Report) -> Self:
        metrics = {
            name: Figure(**_values(each), total=found.total(name), guessed=found.guessed(name))
            for name, each in found.metrics.items()
        }
        groups = {
            f"by_{name}": found.breakdowns[name].metrics if name in found.breakdowns else {}
            for name in wording.DIMENSIONS
        }
        return cls(**_values(found, metrics=metrics, warnings=wording.warnings(found), **groups))


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison(comparison.Comparison):
    """The paired differences between two runs, on the questions that they share."""

    warnings: list[str]

    @classmethod
    def _of(cls, found: comparison.Comparison) -> Self:
        return cls(**_values(found, warnings=comparison_wording.differences(found)))


@dataclass(frozen=True, slots=True)
class Gate(gate.Gate):
    """Whether a run may be released, with the reason for each check."""

    @classmethod
    def _of(cls, found: gate.Gate) -> Self:
        return cls(**_values(found))

    def check(self) -> None:
        """Raise `AssertionError` with the failed checks, if there are any."""
        __tracebackhide__ = True  # pytest then points at the caller's line.
        if not self.passed:
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        """Without this, `assert workspace.gate(...)` could never fail."""
        return self.passed

    def __str__(self) -> str:
        failed = [f"{check.name}: {check.reason}" for check in self.checks if not check.passed]
        outcome = f"failed the gate, on {len(failed)} of {len(self.checks)} checks"
        headline = f"Evalcore: “{self.run}” {'passed the gate' if self.passed else outcome}."
        return "\n".join([headline, *failed])


def _values(result: Any, **added: Any) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(result)} | added
