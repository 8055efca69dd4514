-- A cache: any row may be deleted. `hash` is of the text, and `vector` is little-endian float32.
CREATE TABLE embeddings (
    id BIGINT NOT NULL,
    model VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    vector BLOB NOT NULL
);

-- `hash` is of the queries and their counts, and tells a log that was imported before.
CREATE TABLE logs (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    by_meaning BOOLEAN NOT NULL DEFAULT false,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- One row a wording, the most asked first. Those with one `leader`, a position, are a group.
CREATE TABLE log_queries (
    id BIGINT NOT NULL,
    log_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    text VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    asked BIGINT NOT NULL,
    leader INTEGER NOT NULL
);

-- What became of a wording: 'drafted', 'dismissed' or 'open' again. It is kept by a hash of the
-- wording, so that it also holds after grouping again and in next month's log.
CREATE TABLE log_choices (
    id BIGINT NOT NULL,
    log_id BIGINT NOT NULL,
    hash VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    question_id BIGINT,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- The calls that an LLM has answered. `subject` is a hash of the passages and the kind of
-- question, and `brief` one of the prompt and its options.
CREATE TABLE drafted_passages (
    id BIGINT NOT NULL,
    set_id BIGINT NOT NULL,
    subject VARCHAR NOT NULL,
    brief VARCHAR NOT NULL
);
