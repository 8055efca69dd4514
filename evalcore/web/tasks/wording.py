"""A task in a few words of Markdown."""

from evalcore.domain.tasks import Task
from evalcore.web.display import today
from evalcore.web.i18n import escape, t
from evalcore.web.tables import rubric_titles


def title(task: Task) -> str:
    work = task.work
    if work.kind == "vet":
        return t("Vet questions in “{name}”", name=work.set_name)
    if work.against:
        what = t("Grade “{name}” and “{base}” side by side", name=work.run, base=work.against)
    elif work.kind == "audit":
        what = t("Grade the audit of “{name}”", name=work.run)
    elif work.kind == "adjudicate":
        what = t("Settle the ties in “{name}”", name=work.run)
    else:
        what = t("Grade answers of “{name}”", name=work.run)
    titles = rubric_titles()
    return f"{what} · {escape(', '.join(titles[name] for name in work.rubrics))}"


def instruction(task: Task) -> str:
    return "  \n".join(escape(line.strip()) for line in task.terms.instruction.splitlines())


def origin(task: Task, *, finished: bool = False) -> str:
    """Who asks, and by when."""
    parts, due = [t("From {name}", name=task.author)], task.terms.due
    if due and due < today() and not finished:
        parts.append(f":red[:material/alarm: {t('Was due {day}', day=due)}]")
    elif due:
        parts.append(t("Due today") if due == today() else t("Due {day}", day=due))
    return " · ".join(parts)
