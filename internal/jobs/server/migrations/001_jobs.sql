CREATE TABLE jobs (
  seq        INTEGER PRIMARY KEY AUTOINCREMENT,
  id         TEXT NOT NULL UNIQUE,
  kind       TEXT NOT NULL,
  request    TEXT NOT NULL,
  -- A keyed fingerprint of the idempotency key, never the key.
  key        TEXT UNIQUE,
  state      TEXT NOT NULL,
  cancelling INTEGER NOT NULL DEFAULT 0,
  created    INTEGER NOT NULL,
  started    INTEGER,
  finished   INTEGER,
  attempts   INTEGER NOT NULL DEFAULT 0,
  retries    INTEGER NOT NULL DEFAULT 0,
  spent      INTEGER NOT NULL DEFAULT 0,
  done       INTEGER NOT NULL DEFAULT 0,
  planned    INTEGER NOT NULL,
  exit_code  INTEGER,
  error_code TEXT NOT NULL DEFAULT '',
  error      TEXT NOT NULL DEFAULT '',
  result     TEXT
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, seq);

CREATE TABLE events (
  seq    INTEGER PRIMARY KEY AUTOINCREMENT,
  job    TEXT NOT NULL REFERENCES jobs (id),
  at     INTEGER NOT NULL,
  type   TEXT NOT NULL,
  detail TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_job ON events (job, seq);
