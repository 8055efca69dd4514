"""Every text for users has its Chinese, once, with the same placeholders."""

import ast
import re
import string
import tomllib
from collections import defaultdict

from evalcore.bundle import ROOT
from evalcore.translation import chinese, translate

# Which argument of each is the template.
SPEAKERS = {"t": 0, "plain": 0, "translate": 0, "Message": 0, "undefined": 0}
# The commands and the Python API speak English only.
SOURCES = [
    path
    for folder in ("evalcore", "pages")
    for path in sorted((ROOT / folder).rglob("*.py"))
    if path.parent.name not in ("cli", "client") or path.name == "route_schemas.py"
]


def spoken():
    """The template of each call that makes a text for users, with its file."""
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES}
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    errors = {"EvalcoreError"}
    for _ in range(4):
        errors |= {
            node.name
            for _, node in nodes
            if isinstance(node, ast.ClassDef) and errors & {ast.unparse(b) for b in node.bases}
        }
    positions = SPEAKERS | dict.fromkeys(errors, 0)
    return [
        (str(path.relative_to(ROOT)), node.args[position])
        for path, node in nodes
        if isinstance(node, ast.Call)
        and (position := positions.get(ast.unparse(node.func).rpartition(".")[2], 99))
        < len(node.args)
    ]


def templates():
    return {
        branch.value: path
        for path, first in spoken()
        for branch in ([first.body, first.orelse] if isinstance(first, ast.IfExp) else [first])
        if isinstance(branch, ast.Constant)
    }


def placeholders(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_every_text_has_its_chinese():
    missing = [f"{path}: {text}" for text, path in templates().items() if text not in chinese()]
    assert not missing, "\n".join(missing)


def test_no_translation_is_left_over():
    assert sorted(chinese().keys() - templates().keys()) == []


def test_no_template_is_built_at_run_time():
    built = [f"{p}:{n.lineno}" for p, n in spoken() if isinstance(n, ast.JoinedStr | ast.BinOp)]
    assert built == []


def test_translations_keep_their_placeholders():
    assert [en for en, zh in chinese().items() if placeholders(en) != placeholders(zh)] == []


def test_a_text_stands_in_one_catalogue():
    homes = defaultdict(list)
    for path in (ROOT / "evalcore/locales/zh").glob("*.toml"):
        for text in tomllib.loads(path.read_text(encoding="utf-8")):
            homes[text].append(path.name)
    assert {text: names for text, names in homes.items() if len(names) > 1} == {}


def test_one_of_something_is_singular_in_english():
    said = [
        translate("Import {count:,} {count:question|questions}", "en", {"count": n}) for n in (1, 2)
    ]
    assert said == ["Import 1 question", "Import 2 questions"]


def test_the_chinese_keeps_to_the_glossary():
    # Each retired word, with the English in which it is wrong. Some are right in another sense.
    retired = {
        "上下文": "^(?!.*context window)",
        "^运行$|[这整两某一][次条]运行|的运行|运行(“|名称|记录)": "",
        "审核|评审(?!项)|[有无]支持|现文|用户评分|您": "",
        "通过": "approv",
        "任务": r"\b(job|work)\b",
    }
    assert [
        zh
        for en, zh in chinese().items()
        for word, where in retired.items()
        if re.search(word, zh) and re.search(where, en, re.IGNORECASE)
    ] == []
