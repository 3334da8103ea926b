-- Format version 2. Times are seconds since 1970, in UTC.

CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Streams and watches, as JSON. One given at start-up has that form's digest, and holds only later edits.
CREATE TABLE records (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    given_digest TEXT,
    body TEXT NOT NULL,
    UNIQUE (kind, name)
);

-- The streams on which a `disappears` watch has seen its thing.
CREATE TABLE sightings (
    watch TEXT NOT NULL,
    query_digest TEXT NOT NULL,
    stream TEXT NOT NULL,
    UNIQUE (watch, stream)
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
    score REAL NOT NULL,
    clip_offset_seconds REAL, -- how far into its clip the happening starts
    box TEXT, -- of what matched, as a JSON list; NULL for the whole view
    picture_box TEXT, -- the same in shares of its picture, on which it is drawn when that is read
    query TEXT, -- the watch's at the time
    matched TEXT, -- the words of it that held
    verdict TEXT, -- right or wrong
    dismissed INTEGER NOT NULL DEFAULT 0,
    delivery TEXT, -- sent, or dropped if any message was. NULL until one is settled
    space TEXT,
    example BLOB, -- the vector of what matched, laid out in search/queries/teaching.py
    says TEXT, -- the watch's at the time
    text TEXT, -- the words around what that found
    text_from TEXT,
    text_at REAL
);
CREATE INDEX alerts_by_start ON alerts (started_at);
CREATE INDEX alerts_by_watch ON alerts (watch);
CREATE INDEX alerts_by_stream ON alerts (stream);

-- What watches have been taught. A verdict outlives its alert or moment.
CREATE TABLE verdicts (
    id TEXT NOT NULL UNIQUE,
    watch TEXT NOT NULL,
    query TEXT, -- it teaches only while the watch has this one
    is_right INTEGER NOT NULL,
    shows_it INTEGER NOT NULL, -- the same, except for an alert of something gone
    stream TEXT NOT NULL,
    date REAL NOT NULL, -- of what was judged
    alert TEXT,
    moment INTEGER,
    picture BLOB, -- from which the example is made anew in another space
    picture_box TEXT,
    space TEXT NOT NULL,
    example BLOB NOT NULL
);
CREATE INDEX verdicts_by_watch ON verdicts (watch);
CREATE INDEX verdicts_by_alert ON verdicts (alert);

-- Whose each folder of recordings is, on every node. The files in it are their own index.
CREATE TABLE recording_folders (folder TEXT NOT NULL UNIQUE, stream TEXT NOT NULL);

-- Recordings to delete, kept for as long as a node that was away could still hold them.
CREATE TABLE erasures (folder TEXT NOT NULL, since REAL NOT NULL, until REAL NOT NULL);

-- The files in the media folder. Each is kept for as long as any alert uses it.
CREATE TABLE media (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL, -- picture (JPEG), or clip (a segment of video as MP4, starting with a keyframe)
    bytes INTEGER NOT NULL -- on disk
);

CREATE TABLE alert_media (
    alert INTEGER NOT NULL REFERENCES alerts (number) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    position INTEGER NOT NULL,
    media INTEGER NOT NULL REFERENCES media (id) ON DELETE CASCADE,
    seconds REAL, -- how much of the segment this clip takes; NULL for a file that is served as it is
    UNIQUE (alert, kind, position)
);
CREATE INDEX alert_media_by_kind ON alert_media (kind, alert);
CREATE INDEX alert_media_by_media ON alert_media (media);

CREATE TRIGGER media_unused AFTER DELETE ON alert_media
WHEN NOT EXISTS (SELECT 1 FROM alert_media WHERE media = old.media)
BEGIN DELETE FROM media WHERE id = old.media; END;

-- Files that are still to be removed.
CREATE TABLE discarded_media (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- The files themselves, only in a backup or straight after a migration. They move to the folder at the next start.
CREATE TABLE packed_media (name TEXT NOT NULL UNIQUE, content BLOB NOT NULL);

-- Messages that a receiver has not yet accepted. They outlive their alerts.
CREATE TABLE deliveries (
    number INTEGER PRIMARY KEY,
    watch TEXT NOT NULL,
    channel TEXT NOT NULL, -- webhook, mqtt, or notify:DIGEST of an Apprise address
    peers TEXT, -- the watch's Apprise channels at the time. While NULL, the channel is notify:POSITION
    message TEXT NOT NULL
);
CREATE INDEX deliveries_by_queue ON deliveries (watch, channel);
CREATE INDEX deliveries_by_alert ON deliveries (json_extract(message, '$.id'));

-- The newest example pictures, so that a link to a search outlasts a restart.
CREATE TABLE examples (id TEXT NOT NULL UNIQUE, picture BLOB NOT NULL);

CREATE TABLE moments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    space TEXT NOT NULL,
    stream TEXT NOT NULL,
    zone TEXT NOT NULL, -- empty for the whole frame
    started_at REAL NOT NULL,
    ended_at REAL NOT NULL,
    vector BLOB NOT NULL, -- an int8 for each coordinate x: 127 * sign(x) * sqrt(|x|)
    parts BLOB -- its subjects and regions, laid out in history/stored_parts.py
);
CREATE INDEX moments_by_view ON moments (stream, zone, started_at, ended_at);
CREATE INDEX moments_by_start ON moments (started_at);
CREATE INDEX moments_by_stream ON moments (stream, started_at, ended_at);
CREATE INDEX moments_without_parts ON moments (space) WHERE parts ISNULL;

-- History's index, so that a start need not make it again. A block holds its space's moments in a range of ids, and
-- goes as soon as one of those is deleted or renamed. Whatever is missing here is made from the moments.
CREATE TABLE index_blocks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    space TEXT NOT NULL,
    after_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    content BLOB, -- laid out in history/saved_blocks.py. NULL while it is being made
    UNIQUE (space, last_id)
);
CREATE TRIGGER moment_deleted AFTER DELETE ON moments BEGIN
    DELETE FROM index_blocks WHERE after_id < old.id AND id =
        (SELECT id FROM index_blocks WHERE space = old.space AND last_id >= old.id ORDER BY last_id LIMIT 1);
END;
CREATE TRIGGER moment_renamed AFTER UPDATE OF stream ON moments BEGIN
    DELETE FROM index_blocks WHERE after_id < old.id AND id =
        (SELECT id FROM index_blocks WHERE space = old.space AND last_id >= old.id ORDER BY last_id LIMIT 1);
END;

CREATE TABLE moment_pictures (
    moment INTEGER PRIMARY KEY REFERENCES moments (id) ON DELETE CASCADE,
    content BLOB NOT NULL
);

-- A caption, a few seconds of speech, or a block of text on screen.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stream TEXT NOT NULL,
    source TEXT NOT NULL, -- captions, speech or screen
    started_at REAL NOT NULL,
    ended_at REAL NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL, -- the text as it is compared, by search/words/terms.py
    box TEXT,
    previous INTEGER -- the passage that it follows on from, which may be gone
);
CREATE INDEX passages_by_start ON passages (started_at);
CREATE INDEX passages_by_stream ON passages (stream);

-- Terms come folded and with spaces between them, so this tokenizer has only to split them.
CREATE VIRTUAL TABLE passage_terms USING fts5(terms, content=passages, content_rowid=id, tokenize=ascii, columnsize=0);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passage_terms (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER passage_deleted AFTER DELETE ON passages BEGIN
    INSERT INTO passage_terms (passage_terms, rowid, terms) VALUES ('delete', old.id, old.terms);
END;

-- Running totals, so that the size cap never has to add up a table.
CREATE TABLE usage (kind TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO usage VALUES ('picture', 0), ('clip', 0), ('moment picture', 0);

CREATE TRIGGER media_added AFTER INSERT ON media BEGIN
    UPDATE usage SET bytes = bytes + new.bytes WHERE kind = new.kind;
    DELETE FROM discarded_media WHERE name = new.name;
END;
CREATE TRIGGER media_grown AFTER UPDATE OF bytes ON media BEGIN
    UPDATE usage SET bytes = bytes + new.bytes - old.bytes WHERE kind = new.kind;
END;
CREATE TRIGGER media_deleted AFTER DELETE ON media BEGIN
    UPDATE usage SET bytes = bytes - old.bytes WHERE kind = old.kind;
    INSERT INTO discarded_media VALUES (old.name);
END;
CREATE TRIGGER moment_picture_added AFTER INSERT ON moment_pictures BEGIN
    UPDATE usage SET bytes = bytes + length(new.content) WHERE kind = 'moment picture';
END;
CREATE TRIGGER moment_picture_deleted AFTER DELETE ON moment_pictures BEGIN
    UPDATE usage SET bytes = bytes - length(old.content) WHERE kind = 'moment picture';
END;
