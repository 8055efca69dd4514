ALTER TABLE answers ADD asked_at TIMESTAMP;
ALTER TABLE answers ADD trace_url VARCHAR;
ALTER TABLE answers ADD first_token_ms DOUBLE;

-- Such a set holds what real users asked in one run. Its questions are no golden drafts.
ALTER TABLE sets ADD traffic BOOLEAN DEFAULT false;
