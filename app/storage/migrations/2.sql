-- Format 2 adds uploaded tables.

CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    member TEXT REFERENCES people ON DELETE CASCADE, -- the owner again, if they can be removed
    team TEXT NOT NULL,
    name TEXT NOT NULL,
    saved REAL NOT NULL,
    size INTEGER NOT NULL,
    outline TEXT NOT NULL,
    gaps BLOB NOT NULL,
    cells BLOB NOT NULL -- last, so that reading the others does not pass through it
);
CREATE INDEX uploads_by_member ON uploads (member);

CREATE TABLE gifts (
    upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
    room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    PRIMARY KEY (upload, room)
);
