"""Vectors that a model has already computed, by a hash of their text."""

from collections.abc import Collection, Mapping

from evalcore.store.sql import Sql


def get(sql: Sql, model: str, hashes: Collection[str]) -> dict[str, bytes]:
    # One long text binds many times faster than a list of short ones.
    query = """SELECT hash, vector FROM embeddings
        WHERE model = $model AND hash IN (SELECT unnest(string_split($hashes, ' ')))"""
    return dict(sql.rows(query, model=model, hashes=" ".join(hashes)))


def add(sql: Sql, model: str, vectors: Mapping[str, bytes]) -> None:
    rows = [{"model": model, "hash": hash_, "vector": each} for hash_, each in vectors.items()]
    sql.add_all("embeddings", rows)


def extent(sql: Sql, model: str) -> tuple[int, int | None]:
    """How many vectors the model has, and the id of the newest."""
    query = "SELECT count(*), max(id) FROM embeddings WHERE model = $model"
    [(count, newest)] = sql.rows(query, model=model)
    return count, newest


def delete(sql: Sql, hashes: Collection[str]) -> None:
    statement = "DELETE FROM embeddings WHERE hash IN (SELECT unnest(string_split($hashes, ' ')))"
    sql.execute(statement, hashes=" ".join(hashes))
