-- Format 1. Times are Unix seconds, and a digest is the SHA-256 of a secret.

CREATE TABLE rooms (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    code TEXT NOT NULL UNIQUE,
    locked INTEGER NOT NULL,
    seats INTEGER NOT NULL,
    address TEXT,
    created REAL NOT NULL
);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    room TEXT REFERENCES rooms ON DELETE CASCADE,
    seat INTEGER,
    joined REAL NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    UNIQUE (room, seat)
);

CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    document TEXT NOT NULL
);

CREATE TABLE submissions (
    id TEXT PRIMARY KEY,
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    created REAL NOT NULL,
    epoch REAL NOT NULL,
    passed INTEGER NOT NULL,
    score REAL,
    verdicts TEXT NOT NULL, -- one for each language
    timeline BLOB NOT NULL
);
CREATE INDEX submissions_by_assignment ON submissions (assignment);
CREATE INDEX submissions_by_student ON submissions (student);

CREATE TABLE experiments (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    member TEXT REFERENCES people ON DELETE CASCADE, -- the owner again, if they can be removed
    team TEXT NOT NULL,
    name TEXT NOT NULL,
    page TEXT NOT NULL,
    saved REAL NOT NULL,
    setup BLOB NOT NULL,
    UNIQUE (owner, name)
);
CREATE INDEX experiments_by_member ON experiments (member);
CREATE INDEX experiments_by_team ON experiments (team);
