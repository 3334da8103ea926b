-- Format version 1. Times are seconds since 1970, in UTC.

CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Streams and watches, as JSON. One given at start-up has that form's digest, and holds only later edits.
CREATE TABLE records (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    given_digest TEXT,
    body TEXT NOT NULL,
    UNIQUE (kind, name)
);

CREATE TABLE alerts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    watch TEXT NOT NULL,
    kind TEXT NOT NULL,
    stream TEXT NOT NULL,
    zone TEXT,
    started_at REAL NOT NULL,
    ended_at REAL,
    score REAL NOT NULL
);

CREATE TABLE alert_media (
    alert TEXT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    kind TEXT NOT NULL, -- picture (JPEG) or clip (MP4)
    content BLOB NOT NULL,
    UNIQUE (alert, kind)
);

-- Messages that a receiver has not yet accepted.
CREATE TABLE deliveries (
    id TEXT NOT NULL UNIQUE,
    alert TEXT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    channel TEXT NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX deliveries_by_alert ON deliveries (alert);

CREATE TABLE moments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    space TEXT NOT NULL,
    stream TEXT NOT NULL,
    zone TEXT NOT NULL, -- empty for the whole frame
    started_at REAL NOT NULL,
    ended_at REAL NOT NULL,
    vector BLOB NOT NULL -- an int8 for each coordinate x: 127 * sign(x) * sqrt(|x|)
);
CREATE INDEX moments_by_view ON moments (stream, zone);

CREATE TABLE moment_pictures (
    moment INTEGER PRIMARY KEY REFERENCES moments (id) ON DELETE CASCADE,
    content BLOB NOT NULL
);
