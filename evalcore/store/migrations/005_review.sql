-- A pair is an answer with its own second text, or with `other_answer_id` from another run.
-- An item is `retired` once another, on a corrected revision, has taken its place.
CREATE TABLE items (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    rubric VARCHAR NOT NULL,
    answer_id BIGINT NOT NULL,
    other_answer_id BIGINT,
    question_id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    fingerprint VARCHAR NOT NULL,
    retired BOOLEAN NOT NULL DEFAULT false
);

-- An undo is a row with no label that names the grade it `undoes`. `event` names the key press,
-- so that one sent twice is saved once. `mode` is the queue that a grade was given in, and NULL
-- for an imported one.
CREATE TABLE grades (
    id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    reviewer VARCHAR NOT NULL,
    label VARCHAR,
    blind BOOLEAN NOT NULL,
    note VARCHAR NOT NULL DEFAULT '',
    causes VARCHAR[] NOT NULL DEFAULT [],
    undoes BIGINT,
    event VARCHAR,
    mode VARCHAR,
    seconds DOUBLE,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE adjudications (
    id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    reviewer VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Who has been shown a verdict or another's grade for an answer. Their grades of it are assisted,
-- as are those of the same answer in any other run, which `mark` stands for.
CREATE TABLE exposures (
    answer_id BIGINT NOT NULL,
    mark VARCHAR NOT NULL,
    reviewer VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- The rows for one run and rubric are the rounds of one sample. An imported one has no seed.
CREATE TABLE audits (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    rubric VARCHAR NOT NULL,
    seed BIGINT,
    strata VARCHAR,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE audit_items (
    id BIGINT NOT NULL,
    audit_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    stratum VARCHAR NOT NULL,
    probability DOUBLE NOT NULL
);

CREATE VIEW standing_grades AS
SELECT * FROM grades
WHERE undoes IS NULL AND id NOT IN (SELECT undoes FROM grades WHERE undoes IS NOT NULL);
