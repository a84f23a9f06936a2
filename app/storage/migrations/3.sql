-- Format 3 stores the teacher's pause and signed-out sessions.

ALTER TABLE rooms ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;

CREATE TABLE revoked_sessions (
    id TEXT PRIMARY KEY,
    expires REAL NOT NULL -- from then on its cookie is invalid anyway
);

-- Format 2 stored a score of 0 for a run in which these metrics had no value.
UPDATE submissions SET score = NULL WHERE score = 0 AND assignment IN (
    SELECT id FROM assignments WHERE json_valid(document) AND (
        json_extract(document, '$.goal.metric') LIKE '%arrival'
        OR json_extract(document, '$.goal.metric') LIKE '%rebuild_loss'
    )
);

-- A spec with no version is current, so one on a table that a program saved as an experiment gets its version.
UPDATE experiments SET setup = CAST(json_insert(CAST(setup AS TEXT), '$.version', 1) AS BLOB)
WHERE json_extract(CAST(setup AS TEXT), '$.kind') IS NOT NULL
    AND (instr(CAST(setup AS TEXT), '"upload"') OR instr(CAST(setup AS TEXT), '"penguins"'));
