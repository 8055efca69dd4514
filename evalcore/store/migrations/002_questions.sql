CREATE TABLE documents (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    archived BOOLEAN NOT NULL DEFAULT false
);

-- A version keeps the name that it came under, so a document's earlier names still find it.
CREATE TABLE document_versions (
    id BIGINT NOT NULL,
    document_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    page_starts INTEGER[] NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE sets (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    archived BOOLEAN NOT NULL DEFAULT false,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE questions (
    id BIGINT NOT NULL,
    set_id BIGINT NOT NULL,
    key VARCHAR NOT NULL
);

CREATE TABLE revisions (
    id BIGINT NOT NULL,
    question_id BIGINT NOT NULL,
    question VARCHAR NOT NULL,
    golden_answers VARCHAR[] NOT NULL,
    source_docs VARCHAR[] NOT NULL,
    evidence JSON NOT NULL,
    categories VARCHAR[] NOT NULL,
    difficulty VARCHAR,
    origin VARCHAR,
    answerable BOOLEAN NOT NULL,
    held_out BOOLEAN NOT NULL,
    review_by DATE,
    metadata JSON NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Where a revision's nth quote stands in one document version, in code points.
CREATE TABLE anchors (
    id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    version_id BIGINT NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL
);

-- `status` is where the decision left the revision.
CREATE TABLE decisions (
    id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    status VARCHAR NOT NULL,
    reason VARCHAR NOT NULL DEFAULT '',
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE set_versions (
    id BIGINT NOT NULL,
    set_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    hash VARCHAR NOT NULL,
    revision_ids BIGINT[] NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE VIEW current_documents AS
SELECT d.id, d.name, v.id AS version_id, v.text, v.page_starts, v.author, v.created
FROM documents d
JOIN document_versions v ON v.document_id = d.id
WHERE NOT d.archived AND v.id IN (SELECT max(id) FROM document_versions GROUP BY document_id);

-- Every revision, with its question and the last decision on it.
CREATE VIEW question_revisions AS
SELECT
    q.id, q.set_id, q.key, r.id AS revision_id, r.* EXCLUDE (id, question_id),
    CASE WHEN d.status = 'approved' AND r.review_by < current_date THEN 'stale'
         ELSE coalesce(d.status, 'draft') END AS status,
    d.reason, d.author AS vetted_by, d.created AS vetted_at
FROM questions q
JOIN revisions r ON r.question_id = q.id
LEFT JOIN (
    SELECT * FROM decisions WHERE id IN (SELECT max(id) FROM decisions GROUP BY revision_id)
) d ON d.revision_id = r.id;

CREATE VIEW current_questions AS
SELECT * FROM question_revisions
WHERE revision_id IN (SELECT max(id) FROM revisions GROUP BY question_id);
