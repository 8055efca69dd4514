"""The screens and their tabs, grouped by what a person came to do."""

from dataclasses import dataclass, field

from evalcore.domain.messages import Message
from evalcore.domain.roles import Role


@dataclass(frozen=True, slots=True)
class Tab:
    title: Message
    icon: str
    role: Role


@dataclass(frozen=True, slots=True)
class Screen:
    """Its `script` in `pages/` draws its first tab, and `pages/tabs/` has one for each other."""

    group: str
    title: Message
    icon: str
    role: Role
    tabs: dict[str, Tab] = field(default_factory=dict)
    script: str | None = None


MORE = Message("More")
_QUESTIONS, _RUNS = Message("Golden questions"), Message("Runs and judges")

# By path in the URL. A tab's name is a path too, which leads to that tab.
SCREENS = {
    "home": Screen("", Message("Home"), "home", "reviewer"),
    "review": Screen(
        "",
        Message("Review"),
        "rate_review",
        "reviewer",
        {
            "review": Tab(Message("Review answers"), "rate_review", "reviewer"),
            "adjudicate": Tab(Message("Adjudicate"), "balance", "expert"),
        },
    ),
    "results": Screen("", Message("Results"), "analytics", "reviewer"),
    "documents": Screen(_QUESTIONS, Message("Documents"), "description", "expert"),
    "draft": Screen(
        _QUESTIONS,
        Message("New questions"),
        "edit_note",
        "expert",
        {
            "draft": Tab(Message("Write questions"), "edit_note", "expert"),
            "logs": Tab(Message("From real users"), "forum", "expert"),
            "generate": Tab(Message("Draft with an LLM"), "auto_awesome", "expert"),
        },
    ),
    "vet": Screen(_QUESTIONS, Message("Vet drafts"), "fact_check", "expert"),
    "questions": Screen(
        _QUESTIONS,
        Message("Questions"),
        "table_rows",
        "expert",
        {
            "questions": Tab(Message("All questions"), "table_rows", "expert"),
            "versions": Tab(Message("Versions and balance"), "history", "expert"),
        },
    ),
    "runs": Screen(_RUNS, Message("Run a system"), "play_arrow", "expert"),
    "answers": Screen(_RUNS, Message("Answers"), "table_view", "reviewer"),
    "judge": Screen(
        _RUNS,
        Message("Judges"),
        "gavel",
        "expert",
        {
            "judge": Tab(Message("Judge answers"), "gavel", "expert"),
            "rubrics": Tab(Message("Rubrics"), "rule", "expert"),
            "improve": Tab(Message("Improve the judge"), "school", "expert"),
        },
    ),
    "agreement": Screen(_RUNS, Message("Agreement"), "handshake", "reviewer"),
    "compare": Screen(_RUNS, Message("Compare runs"), "compare_arrows", "reviewer"),
    "tasks": Screen(
        MORE,
        Message("Tasks"),
        "assignment",
        "expert",
        {
            "tasks": Tab(Message("Tasks"), "assignment", "expert"),
            "team": Tab(Message("Audits and team"), "groups", "expert"),
        },
    ),
    "import": Screen(
        MORE,
        Message("Import and export"),
        "swap_vert",
        "expert",
        {
            "import": Tab(Message("Import"), "upload", "expert"),
            "export": Tab(Message("Export"), "download", "expert"),
        },
        script="import_files",
    ),
    "settings": Screen(
        MORE,
        Message("Settings"),
        "settings",
        "reviewer",
        {
            "accounts": Tab(Message("Accounts and tokens"), "person", "reviewer"),
            "endpoints": Tab(Message("Models and keys"), "key", "admin"),
            "workspace": Tab(Message("Backup and archive"), "inventory_2", "expert"),
        },
    ),
}
# Every path, with the name of its screen and what a link to it says.
PLACES: dict[str, tuple[str, Screen | Tab]] = {
    path: (name, place)
    for name, screen in SCREENS.items()
    for path, place in ({name: screen} | screen.tabs).items()
}
