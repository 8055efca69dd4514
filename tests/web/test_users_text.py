"""Users' text stays text on every screen, in every place where a name or a sentence can go."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from evalcore.domain.files import File
from evalcore.runtime.caller import Caller
from evalcore.runtime.workspace import Workspace
from evalcore.web.screens import PLACES
from evalcore.workflows.documents.documents import import_documents
from evalcore.workflows.tasks.api import add_task
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.chromium import visit
from tests.support.rows import jsonl

MARKUP = "![i](trap.png) <img src=trap.png> [l](trap) $x^2$ {0} ' \""
RENDERED = 'img[src*="trap"], a[href$="trap"], .katex'


def marked(word):
    return f"{word} {MARKUP}"


def fill(caller):
    document = marked("doc") + ".txt"
    import_documents(caller, [File(document, marked("passage").encode())])
    questions = [
        {
            "id": marked(f"q{n}"),
            "history": [{"role": role, "content": marked(role)} for role in ("user", "assistant")],
            "question": marked(f"question {n}"),
            "golden_answer": marked("golden"),
            "key_points": [marked("point")],
            "evidence": [{"source_doc": document, "quote": marked("passage")}],
            "category": marked("category"),
            "difficulty": marked("difficulty"),
            "status": "approved" if n else "draft",
        }
        for n in range(4)
    ]
    import_questions(caller, jsonl(*questions), marked("set"))
    for run in ("older", "run"):
        labels = ("pass", "fail") if run == "run" else ("pass", "pass")
        rows = [
            {
                **question,
                "answer_id": marked(f"a{n}"),
                "answer": marked(f"answer of {run}"),
                "contexts": [{"text": marked("passage"), "source_doc": document}],
                "verdicts": [
                    {"judge": marked("judge"), "label": labels[n % 2], "feedback": marked("why")}
                ],
                "grades": [
                    {
                        "reviewer": marked(f"r{r}"),
                        "label": labels[r and n // 2],
                        "note": marked("note"),
                    }
                    for r in range(2)
                ],
            }
            for n, question in enumerate(questions)
        ]
        import_answers(caller, jsonl(*rows), marked(run), marked("set"))
    add_task(caller, "grade", marked("run"), (), instruction=marked("instruction"), reviewers=3)


def test_no_screen_renders_what_users_wrote(product, page):
    with Workspace(product.folder) as workspace:
        fill(Caller(workspace, marked("expert"), "admin"))
    url, fetched = product.serve(), []
    page.on("request", lambda request: fetched.append(request.url))
    query = urlencode({"run": marked("run"), "set": marked("set")})
    showing = set()
    for name, (screen, _) in PLACES.items():
        visit(page, f"{url}/{screen.replace('home', '')}?{query}&tab={name}")
        expect(page.get_by_text("Something went wrong")).to_have_count(0)
        assert page.locator(RENDERED).count() == 0, name
        if page.get_by_text("![i](trap.png)").count():
            showing.add(name)
    assert {"home", "draft", "vet", "review", "adjudicate", "tasks", "results"} <= showing
    assert [each for each in fetched if each.partition("?")[0].endswith("trap.png")] == []
