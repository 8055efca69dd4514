"""The blank spreadsheet that experts fill in."""

from evalcore.domain.files import File
from evalcore.domain.text import Language
from evalcore.formats.sheets import write_sheet

_LEVELS = ("easy", "medium", "hard")

# The file's name, the notes' sheet, and each header with its note and the values to pick from.
_Columns = tuple[tuple[str, str, tuple[str, ...]], ...]
_WORDING: dict[Language, tuple[str, str, _Columns]] = {
    "en": (
        "golden-questions",
        "How to fill it in",
        (
            ("question", "One a row, worded as a user would ask. Only this is required.", ()),
            ("golden_answer", "The right answer, as short as it can be.", ()),
            ("source_doc", "The file name of the document that answers it.", ()),
            ("evidence", "The passage that answers it, copied from that document.", ()),
            ("category", "Any grouping that results should be broken down by.", ()),
            ("difficulty", "How hard the question is.", _LEVELS),
            ("answerable", "“no” if the right reply is that nobody can tell.", ("yes", "no")),
            ("id", "Your own number. Importing it again with changes revises the question.", ()),
        ),
    ),
    "zh": (
        "标准问题",
        "填写说明",
        (
            ("问题", "每行一个，按用户真实的问法来写。只有这一列必填。", ()),
            ("标准答案", "正确的答案，尽量简短。", ()),
            ("来源文档", "答案所在文档的文件名。", ()),
            ("依据", "能回答这个问题的原文，请从文档中原样复制。", ()),
            ("分类", "自定分类，之后可以按分类查看结果。", ()),
            ("难度", "easy 为简单，medium 为中等，hard 为困难。", _LEVELS),
            ("可回答", "如果文档里没有答案、系统应当拒答，选“否”。", ("是", "否")),
            ("编号", "自定编号。修改后用同一编号再次导入，会更新这个问题。", ()),
        ),
    ),
}


def blank_spreadsheet(language: Language) -> File:
    stem, notes_title, columns = _WORDING[language]
    content = write_sheet(
        [[header for header, _, _ in columns]],
        choices={header: choices for header, _, choices in columns if choices},
        notes=(notes_title, [f"{header} — {note}" for header, note, _ in columns]),
    )
    return File(f"{stem}.xlsx", content)
