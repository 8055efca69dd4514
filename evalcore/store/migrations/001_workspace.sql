-- One sequence numbers every row of every table, so a higher id always means "later".
-- Times are UTC. There are no foreign keys, as DuckDB's block later changes to a table.
CREATE SEQUENCE ids;

CREATE TABLE settings (
    name VARCHAR NOT NULL,
    value JSON NOT NULL
);

CREATE TABLE accounts (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    password_hash VARCHAR,
    email VARCHAR,
    disabled BOOLEAN NOT NULL DEFAULT false,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Sessions, API tokens and invitations. Only the hash of each secret is kept.
CREATE TABLE credentials (
    id BIGINT NOT NULL,
    kind VARCHAR NOT NULL,
    secret_hash VARCHAR NOT NULL,
    owner VARCHAR NOT NULL,
    role VARCHAR,
    label VARCHAR NOT NULL,
    expires TIMESTAMP,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);
