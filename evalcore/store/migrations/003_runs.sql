CREATE TABLE runs (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    set_id BIGINT NOT NULL,
    set_version_id BIGINT,
    config JSON NOT NULL,
    archived BOOLEAN NOT NULL DEFAULT false,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- `revision_id` is the revision that the answer is rated against. `digest` identifies what the
-- system said, so that importing it again is known to add nothing.
CREATE TABLE answers (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    question_id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    text VARCHAR,
    second_text VARCHAR,
    contexts JSON,
    error VARCHAR,
    model VARCHAR,
    latency_ms DOUBLE,
    user_rating DOUBLE,
    metadata JSON NOT NULL,
    digest VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- What a `formula` made of an answer, or NULL where it does not apply. `content` is a hash of
-- the answer and its revision, so a score is never read for an answer that has changed since.
CREATE TABLE scores (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    content BIGINT NOT NULL,
    formula VARCHAR NOT NULL,
    value DOUBLE
);

-- A cache: any row may be deleted. `stamp` is a hash of all that the result was worked out from.
CREATE TABLE reports (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    request VARCHAR NOT NULL,
    stamp VARCHAR NOT NULL,
    result VARCHAR NOT NULL
);
