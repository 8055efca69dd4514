-- Answers that someone picked, to review, to judge or to give to others. `hash` is of their ids.
CREATE TABLE selections (
    id BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    answer_ids BIGINT[] NOT NULL,
    hash VARCHAR NOT NULL
);

-- Work asked of people. `plan` says who does it, and how many of them grade each item.
CREATE TABLE tasks (
    id BIGINT NOT NULL,
    kind VARCHAR NOT NULL,
    set_id BIGINT,
    question_ids BIGINT[] NOT NULL DEFAULT [],
    run_id BIGINT,
    other_run_id BIGINT,
    rubrics VARCHAR[] NOT NULL DEFAULT [],
    selection_id BIGINT,
    plan JSON NOT NULL,
    instruction VARCHAR NOT NULL DEFAULT '',
    due DATE,
    closed BOOLEAN NOT NULL DEFAULT false,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Each plan of who grades what becomes a task: for the run's audit if it has one, else for the run.
INSERT INTO tasks BY NAME
SELECT nextval('ids') AS id, r.id AS run_id, [p.rubric] AS rubrics, p.value AS plan, r.author,
    CASE WHEN (r.id, p.rubric) IN (SELECT (run_id, rubric) FROM audits) THEN 'audit' ELSE 'grade'
    END AS kind
FROM (
    SELECT value, split_part(name, '/', 2) AS run, regexp_replace(name, '^([^/]*/){3}', '') AS rubric
    FROM settings WHERE regexp_matches(name, '^run/\d+/review-plan/')
) p JOIN runs r ON r.id::VARCHAR = p.run
WHERE (p.value ->> 'reviewers') <> '1' OR json_array_length(p.value, 'assignments') > 0;
DELETE FROM settings WHERE regexp_matches(name, '^run/\d+/review-plan/');
