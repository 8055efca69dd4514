"""Retrieved contexts as JSON. A long one's text is saved once, however often it is retrieved."""

import functools
import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence

from evalcore.domain.answers import Context
from evalcore.store.sql import Sql, as_json

# A shorter text costs less to repeat than to look up.
_LEAST_CHARACTERS = 400
# Inside a JSON string a quotation mark is escaped, so no user's text can match this.
_REFERENCE = re.compile(r'\{"passage": (\d+)')
_REFERRED = """SELECT unnest(contexts ->> '$[*].passage')::BIGINT AS id FROM (
    SELECT contexts FROM answers UNION ALL SELECT contexts FROM replaced_answers
)"""
_FEW = 100
_SEEN = ("text", "source_doc")
MISSING = f"SELECT id FROM ({_REFERRED}) EXCEPT SELECT id FROM passages"


def save(sql: Sql, contexts: Iterable[Context]) -> dict[str, int]:
    """The id of each long text among these. Those that are new are saved."""
    texts = dict.fromkeys(each.text for each in contexts if len(each.text) >= _LEAST_CHARACTERS)
    if not texts:
        return {}
    by_hash = {hashlib.sha256(text.encode()).hexdigest()[:32]: text for text in texts}
    query = """SELECT hash, id FROM passages
        WHERE hash IN (SELECT unnest($hashes::JSON::VARCHAR[]))"""
    ids = dict(sql.rows(query, hashes=as_json(list(by_hash))))
    new = [hash_ for hash_ in by_hash if hash_ not in ids]
    added = sql.add_all("passages", ({"hash": hash_, "text": by_hash[hash_]} for hash_ in new))
    ids |= zip(new, added, strict=True)
    return {text: ids[hash_] for hash_, text in by_hash.items()}


def columns_of(contexts: Sequence[Context] | None, ids: Mapping[str, int]) -> dict[str, str | None]:
    """An answer's `contexts` and `contexts_hash`.

    Items are hashed over the contexts as a judge sees them: whole, and without scores and ids.
    Where that is just what is saved, the hash is left to SQL's `md5(contexts)`.
    """
    if contexts is None:
        return {"contexts": None, "contexts_hash": None}
    saved = [_as_saved(each, ids) for each in contexts]
    digest = None
    if any(tuple(each) != _SEEN for each in saved):
        seen = b", ".join([_as_seen(each.text, each.source_doc) for each in contexts])
        digest = hashlib.md5(b"[%s]" % seen, usedforsecurity=False).hexdigest()
    return {"contexts": as_json(saved), "contexts_hash": digest}


def texts_for(sql: Sql, saved: Iterable[str | None]) -> dict[int, str]:
    """By id, the passages that these values of `contexts` refer to."""
    ids = {int(id_) for each in saved if each for id_ in _REFERENCE.findall(each)}
    if not ids:
        return {}
    listed = ", ".join(map(str, ids))
    # A short list lets DuckDB skip most of the table, but a long one is slow to parse.
    wanted = listed if len(ids) <= _FEW else f"SELECT unnest('[{listed}]'::BIGINT[])"
    return dict(sql.rows(f"SELECT id, text FROM passages WHERE id IN ({wanted})"))


def contexts_from(saved: str | None, texts: Mapping[int, str]) -> tuple[Context, ...] | None:
    if saved is None:
        return None
    return tuple(
        [
            Context(texts[each.pop("passage")], **each) if "passage" in each else Context(**each)
            for each in json.loads(saved)
        ]
    )


def delete_unused(sql: Sql) -> None:
    sql.execute(f"DELETE FROM passages WHERE id NOT IN ({_REFERRED})")


@functools.lru_cache(maxsize=4096)
def _as_seen(*values: str | None) -> bytes:
    return as_json(dict(zip(_SEEN, values, strict=True))).encode()


def _as_saved(context: Context, ids: Mapping[str, int]) -> dict[str, object]:
    id_ = ids.get(context.text)
    saved: dict[str, object] = {"text": context.text} if id_ is None else {"passage": id_}
    saved["source_doc"] = context.source_doc
    if context.score is not None:
        saved["score"] = context.score
    if context.id is not None:
        saved["id"] = context.id
    return saved
