-- The text of long contexts, saved once however many answers retrieved it. In `answers.contexts`
-- such a context has a "passage", which is an id here, in place of its "text". Those answers
-- always have a `contexts_hash`. Earlier answers keep their text where it is.
CREATE TABLE passages (
    id BIGINT NOT NULL,
    hash VARCHAR NOT NULL,
    text VARCHAR NOT NULL
);

-- The reply of a system that only retrieves is now known by the hash of its contexts.
UPDATE exposures SET reply_hash
    = md5(json_array(r.question, coalesce(a.contexts_hash, md5(a.contexts)), a.second_text))
FROM answers a JOIN revisions r ON r.question_id = a.question_id
WHERE a.id = exposures.answer_id AND a.text IS NULL
    AND reply_hash = md5(json_array(r.question, a.contexts::VARCHAR, a.second_text));
