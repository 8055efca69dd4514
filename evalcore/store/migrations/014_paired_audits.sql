-- One draw of questions whose answers people grade in two runs. `run_id` is the later of the two.
-- Draws with the same `round` were made before any of them was finished. A sample that was drawn
-- elsewhere and imported has no seed.
CREATE TABLE paired_audits (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    other_run_id BIGINT NOT NULL,
    rubric VARCHAR NOT NULL,
    round INTEGER NOT NULL,
    seed BIGINT,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Each question's stratum, from the first draw in which it had a chance. It is kept so that judging
-- again cannot change what the sample stands for. A question is known by its answer in `run_id`.
CREATE TABLE paired_strata (
    id BIGINT NOT NULL,
    paired_audit_id BIGINT NOT NULL,
    answer_id BIGINT NOT NULL,
    stratum INTEGER NOT NULL
);

-- The questions drawn, in the order of review.
CREATE TABLE paired_draws (
    id BIGINT NOT NULL,
    paired_audit_id BIGINT NOT NULL,
    answer_id BIGINT NOT NULL
);

DELETE FROM reports;
