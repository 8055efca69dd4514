-- A cache: any row may be deleted. `hash` is of the text, and `vector` is little-endian float32.
CREATE TABLE embeddings (
    id BIGINT NOT NULL,
    model VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    vector BLOB NOT NULL
);

-- `grouped_by` is 'wording' or 'meaning'. `hash` tells a file that was imported before.
CREATE TABLE logs (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    grouped_by VARCHAR NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- One row a wording. Those with one `leader`, the most asked of them, are a group.
CREATE TABLE log_queries (
    id BIGINT NOT NULL,
    log_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    text VARCHAR NOT NULL,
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

-- The passages that an LLM has drafted from. `hash` is of their text and the kind of question.
CREATE TABLE drafted_passages (
    id BIGINT NOT NULL,
    set_id BIGINT NOT NULL,
    document_id BIGINT NOT NULL,
    hash VARCHAR NOT NULL
);
