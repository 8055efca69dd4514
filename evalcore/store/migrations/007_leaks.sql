-- What a check of a training file found, as a whole. The file itself is not kept.
CREATE TABLE leak_checks (
    id BIGINT NOT NULL,
    set_id BIGINT NOT NULL,
    report JSON NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);
