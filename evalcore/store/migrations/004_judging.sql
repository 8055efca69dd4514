-- Users' rubrics, and their changes to built-in ones. The last row of a name holds.
CREATE TABLE rubrics (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    definition JSON NOT NULL,
    instructions JSON NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- One row a judge version. `hash` covers `config`, which is all that affects its output.
-- Versions with the same `asks` in it put the same question to the same model, and share verdicts.
CREATE TABLE judges (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    rubric VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    config JSON NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Someone started this version on the run, or picked it for the run's reports.
CREATE TABLE judge_choices (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    judge_id BIGINT NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE verdicts (
    id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    judge_id BIGINT NOT NULL,
    label VARCHAR,
    feedback VARCHAR NOT NULL,
    outcome VARCHAR NOT NULL,
    reason VARCHAR,
    score DOUBLE,
    confidence DOUBLE,
    claims JSON,
    calls JSON,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- What a judge said while it was only being tried. It is in no report, and is not paid for again.
CREATE TABLE trials (
    id BIGINT NOT NULL,
    answer_id BIGINT NOT NULL,
    asks VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    label VARCHAR,
    feedback VARCHAR NOT NULL,
    outcome VARCHAR NOT NULL,
    reason VARCHAR,
    score DOUBLE,
    confidence DOUBLE,
    claims JSON,
    calls JSON
);
