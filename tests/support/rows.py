import json

from evalcore.domain.files import File


def jsonl(*rows):
    """A file to import."""
    lines = (json.dumps(row, ensure_ascii=False) for row in rows)
    return File("rows.jsonl", "\n".join(lines).encode())


def rows_of(content):
    """The rows of exported JSONL, given as text or bytes."""
    text = content.decode() if isinstance(content, bytes) else content
    return [json.loads(line) for line in text.split("\n") if line]
