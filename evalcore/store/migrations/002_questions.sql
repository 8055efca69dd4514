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
    length INTEGER NOT NULL,
    page_starts INTEGER[] NOT NULL,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

CREATE TABLE sets (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    archived BOOLEAN NOT NULL DEFAULT false,
    needs_source BOOLEAN NOT NULL DEFAULT false,
    needs_two BOOLEAN NOT NULL DEFAULT false,
    needs_other BOOLEAN NOT NULL DEFAULT false,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- A question that moves is copied, and stays behind as `moved` for its set's runs and versions.
CREATE TABLE questions (
    id BIGINT NOT NULL,
    set_id BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    copy_of BIGINT,
    moved BOOLEAN NOT NULL DEFAULT false
);

-- `author` saved the revision. `writer` last changed what it says, as against how it is filed.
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
    writer VARCHAR,
    imported BOOLEAN NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Where a revision's nth quote stands in one document version, in code points.
-- It is `chosen` if a person selected this very place, rather than its words being looked up.
CREATE TABLE anchors (
    id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    version_id BIGINT NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    chosen BOOLEAN NOT NULL
);

-- `status` and `approvers` are where the decision left the revision. `lost_in` is the document
-- whose change made it stale. A row with `undoes` only takes that decision back.
CREATE TABLE decisions (
    id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL,
    status VARCHAR NOT NULL,
    reason VARCHAR NOT NULL DEFAULT '',
    approvers VARCHAR[] NOT NULL DEFAULT [],
    lost_in BIGINT,
    undoes BIGINT,
    author VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')
);

-- Rival golden answers. A row with no answer settles those before it.
CREATE TABLE proposals (
    id BIGINT NOT NULL,
    question_id BIGINT NOT NULL,
    answer VARCHAR,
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

CREATE VIEW standing_decisions AS
SELECT * FROM decisions d
WHERE undoes IS NULL AND NOT EXISTS (SELECT 1 FROM decisions undo WHERE undo.undoes = d.id);

-- Every revision, with its question and the last decision on it.
CREATE VIEW question_revisions AS
SELECT
    q.id, q.set_id, q.key, q.moved, r.id AS revision_id, r.* EXCLUDE (id, question_id, writer),
    coalesce(r.writer, r.author) AS writer,
    CASE WHEN d.status = 'approved' AND r.review_by < current_date THEN 'stale'
         ELSE coalesce(d.status, 'draft') END AS status,
    coalesce(d.reason, '') AS reason,
    coalesce(d.approvers, []) AS approvers,
    CASE WHEN d.status = 'approved' AND len(d.approvers) > 1 THEN array_to_string(d.approvers, ', ')
         WHEN d.status IN ('approved', 'rejected') THEN d.author END AS vetted_by,
    CASE WHEN d.status IN ('approved', 'rejected') THEN d.created END AS vetted_at
FROM questions q
JOIN revisions r ON r.question_id = q.id
LEFT JOIN (
    SELECT * FROM decisions WHERE id IN (SELECT max(id) FROM standing_decisions GROUP BY revision_id)
) d ON d.revision_id = r.id;

CREATE VIEW current_questions AS
SELECT * FROM question_revisions
WHERE NOT moved AND revision_id IN (SELECT max(id) FROM revisions GROUP BY question_id);

CREATE VIEW open_proposals AS
SELECT * FROM proposals p
WHERE NOT EXISTS (
    SELECT 1 FROM proposals later
    WHERE later.question_id = p.question_id AND later.id >= p.id AND later.answer IS NULL
);
