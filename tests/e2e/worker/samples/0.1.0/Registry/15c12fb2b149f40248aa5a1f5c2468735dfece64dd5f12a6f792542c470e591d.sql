BEGIN TRANSACTION;
CREATE TABLE _cf_KV (
        key TEXT PRIMARY KEY,
        value BLOB
      ) WITHOUT ROWID;
INSERT INTO "_cf_KV" VALUES('version',X'FF0F4902');
CREATE TABLE previews (label TEXT PRIMARY KEY, sandbox TEXT);
INSERT INTO "previews" VALUES('8000-kg2frqtgk5479e5a9ff050aa','web');
CREATE TABLE sandboxes (name TEXT PRIMARY KEY, awake INTEGER, value TEXT);
INSERT INTO "sandboxes" VALUES('web',0,'{"name":"web","state":"stopped","image":"default","instance":"basic","internet":false,"allowHosts":["api.example.com"],"idle":0,"maxLife":86400000,"savedAt":1798689861068,"stoppedBy":"request"}');
INSERT INTO "sandboxes" VALUES('busy',1,'{"name":"busy","state":"running","image":"default","instance":"basic","internet":false,"allowHosts":[],"idle":900000,"maxLife":86400000,"startedAt":1798689861308,"savedAt":1798689861367}');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT);
INSERT INTO "snapshots" VALUES('base','{"id":"44b748a4-b33e-4ef4-9eb4-49adac63a331","size":1048576,"takenAt":1798689860946,"image":"default","name":"base","sandbox":"web"}');
INSERT INTO "snapshots" VALUES('point','{"id":"6a2da76d-526e-42ff-83af-a4a51c36c2c7","size":1048576,"takenAt":1798689861367,"image":"default","name":"point","sandbox":"busy"}');
CREATE TABLE token_uses (
    token TEXT REFERENCES tokens (id) ON DELETE CASCADE,
    sandbox TEXT,
    PRIMARY KEY (token, sandbox)
  );
CREATE TABLE tokens (id TEXT PRIMARY KEY, value TEXT);
INSERT INTO "tokens" VALUES('swxyhlf6plf3','{"id":"swxyhlf6plf3","pattern":"*","write":true,"createdAt":1798689861457,"expiresAt":2114049861457}');
INSERT INTO "tokens" VALUES('e7aewuevxe6q','{"id":"e7aewuevxe6q","pattern":"*","write":false,"createdAt":1798689861470,"expiresAt":2114049861470}');
INSERT INTO "tokens" VALUES('enpw3jab5cqr','{"id":"enpw3jab5cqr","pattern":"busy","write":false,"createdAt":1798689861478,"expiresAt":2114049861478,"session":{"id":"0df955df-2815-4417-a012-e52f259af839","name":"demo"}}');
CREATE INDEX awake_sandboxes ON sandboxes (name) WHERE awake;
COMMIT;
