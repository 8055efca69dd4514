"""What foreign keys would guarantee, if the schema had any."""

from evalcore.store import archive


def dangling(db):
    """The columns that point at a row that is not there."""
    with db.read() as sql:
        return [
            f"{table}.{column}"
            for table, column in archive.pointers(sql)
            if sql.value(
                f"""SELECT count({column}) FROM {table}
                WHERE {column} NOT IN (SELECT id FROM {archive.POINTERS[column]})"""
            )
        ]


def rows_by_table(db):
    """How many rows each table has, for those that have any."""
    with db.read() as sql:
        tables = sql.column("SELECT table_name FROM duckdb_tables()")
        return {name: n for name in tables if (n := sql.value(f"SELECT count(*) FROM {name}"))}
