-- Format 4 supports a course that lasts a whole term.

-- Sign-in codes, rosters and assistants.

ALTER TABLE people ADD COLUMN external_id TEXT;
ALTER TABLE people ADD COLUMN email TEXT;
ALTER TABLE people ADD COLUMN canvas_id TEXT;
ALTER TABLE people ADD COLUMN login_id TEXT;
ALTER TABLE people ADD COLUMN section TEXT;
ALTER TABLE people ADD COLUMN roster_name TEXT;
-- Not a digest, because the teacher can print a card again. It is NULL until it is first requested.
ALTER TABLE people ADD COLUMN sign_in_code TEXT;
CREATE UNIQUE INDEX people_by_sign_in_code ON people (sign_in_code);
ALTER TABLE rooms ADD COLUMN roster_only INTEGER NOT NULL DEFAULT 0;

-- One row for each device on which a student or an assistant is signed in.
CREATE TABLE device_sessions (
    digest TEXT PRIMARY KEY,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE
);
CREATE INDEX device_sessions_by_person ON device_sessions (person);

-- `people.digest` now holds keys only. A student has no key, so that unique column repeats the id.
INSERT INTO device_sessions SELECT digest, id FROM people WHERE role = 'student';
UPDATE people SET digest = id WHERE role = 'student';

-- Due dates, written answers and regrading.

ALTER TABLE submissions ADD COLUMN fingerprint TEXT; -- the digest of the timeline
ALTER TABLE submissions ADD COLUMN revision INTEGER NOT NULL DEFAULT 0; -- the assignment's, when graded
ALTER TABLE submissions ADD COLUMN hidden_metrics TEXT; -- JSON, measured on the hidden test set
ALTER TABLE submissions ADD COLUMN has_goal INTEGER NOT NULL DEFAULT 1; -- as the last criterion of `verdicts`
UPDATE submissions SET has_goal = 0 WHERE assignment IN (
    SELECT id FROM assignments WHERE json_valid(document) AND json_extract(document, '$.goal') IS NULL
);
-- A covering index, so that computing scores never reads a timeline.
CREATE INDEX submission_scores ON submissions (
    assignment, student, created, passed, score, fingerprint, revision, id
);

CREATE TABLE extensions (
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    due_at REAL NOT NULL,
    PRIMARY KEY (assignment, student)
);
CREATE INDEX extensions_by_student ON extensions (student);

-- A student's written answer, and the staff's mark and comment. A comment needs no answer.
CREATE TABLE answers (
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    submitted_at REAL,
    points REAL,
    marked_version REAL, -- the `submitted_at` of the text that `points` was given for
    marked_by TEXT NOT NULL DEFAULT '',
    comment TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL DEFAULT '',
    draft TEXT,
    PRIMARY KEY (assignment, student)
);
CREATE INDEX answers_by_student ON answers (student);

-- Lesson progress and grade overrides.

CREATE TABLE lesson_progress (
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    lesson TEXT NOT NULL,
    choice INTEGER,
    first_choice INTEGER,
    experiments INTEGER NOT NULL DEFAULT 0,
    explained INTEGER NOT NULL DEFAULT 0,
    was_explained INTEGER NOT NULL DEFAULT 0, -- stays set after a restart of the lesson
    attempt_count INTEGER NOT NULL DEFAULT 0,
    solved_at REAL,
    solved_in_browser INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (student, lesson)
);

CREATE TABLE grade_overrides (
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    points REAL NOT NULL,
    reason TEXT NOT NULL,
    created REAL NOT NULL,
    PRIMARY KEY (assignment, student)
);
CREATE INDEX grade_overrides_by_student ON grade_overrides (student);

-- The room's engine policy.

ALTER TABLE rooms ADD COLUMN engine TEXT NOT NULL DEFAULT 'auto';
