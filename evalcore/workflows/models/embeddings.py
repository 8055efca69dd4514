"""Embeddings, each computed once and kept in the workspace by model and text."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from evalcore.models import local
from evalcore.models.local import Floats
from evalcore.runtime.job_runner import Progress
from evalcore.store import embeddings
from evalcore.store.database import Database

_BATCH = 256
_STORED = np.dtype("<f4")


def saved(db: Database, texts: Iterable[str]) -> dict[str, Floats]:
    """The vectors that are at hand. This never loads a model, so a screen may call it."""
    hashes = {_hash(text): text for text in texts}
    with db.read() as sql:
        found = embeddings.get(sql, local.model_name("embedding"), hashes)
    return {hashes[hash_]: np.frombuffer(vector, _STORED) for hash_, vector in found.items()}


def cache_key(db: Database) -> tuple[object, ...]:
    """A cache key that changes whenever `saved` may give something else."""
    model = local.model_name("embedding")
    with db.read() as sql:
        return model, *embeddings.extent(sql, model)


def embed(db: Database, texts: Sequence[str], progress: Progress | None = None) -> Floats:
    """A unit row for each text. It may load the model: call it from a job, outside a transaction.

    `progress` advances by the number of texts in all.
    """
    model = local.model_name("embedding")
    vectors = saved(db, texts)
    missing = sorted({text for text in texts if text not in vectors}, key=lambda t: (len(t), t))
    progress = progress or Progress()
    progress.advance(len(texts) - len(missing))
    for start in range(0, len(missing), _BATCH):
        progress.raise_if_cancelled()
        batch = missing[start : start + _BATCH]
        new = dict(zip(batch, local.embed(batch), strict=True))
        with db.write("bulk") as sql:
            embeddings.add(
                sql,
                model,
                {_hash(text): row.astype(_STORED).tobytes() for text, row in new.items()},
            )
        vectors |= new
        progress.advance(len(batch))
    return np.array([vectors[text] for text in texts], np.float32) if texts else local.embed([])


def forget(db: Database, texts: Iterable[str]) -> None:
    """Delete these texts' vectors, whichever model made them."""
    with db.write("bulk") as sql:
        embeddings.delete(sql, [_hash(text) for text in texts])


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()
