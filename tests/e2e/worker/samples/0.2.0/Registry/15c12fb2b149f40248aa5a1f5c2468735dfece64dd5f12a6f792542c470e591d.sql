BEGIN TRANSACTION;
CREATE TABLE _cf_KV (
        key TEXT PRIMARY KEY,
        value BLOB
      ) WITHOUT ROWID;
INSERT INTO "_cf_KV" VALUES('version',X'FF0F4906');
CREATE TABLE previews (label TEXT PRIMARY KEY, sandbox TEXT);
CREATE TABLE sandboxes (name TEXT PRIMARY KEY, awake INTEGER, value TEXT);
INSERT INTO "sandboxes" VALUES('box',0,'{"name":"box","state":"stopped","image":"default","instance":"standard-2","internet":false,"allowHosts":[],"idle":900000,"maxLife":86400000,"record":8388608,"savedAt":1798701598480,"stoppedBy":"request"}');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE token_uses (
    token TEXT REFERENCES tokens (id) ON DELETE CASCADE,
    sandbox TEXT,
    PRIMARY KEY (token, sandbox)
  );
CREATE TABLE tokens (id TEXT PRIMARY KEY, value TEXT);
INSERT INTO "tokens" VALUES('dehtivjosnjh','{"id":"dehtivjosnjh","pattern":"*","write":true,"createdAt":1798701598414,"expiresAt":2114061598414,"grant":{"instance":"standard-1","internet":false,"allowHosts":["api.example.com"]}}');
INSERT INTO "tokens" VALUES('bi6cb3pnvz6z','{"id":"bi6cb3pnvz6z","pattern":"box","write":false,"createdAt":1798701598420,"expiresAt":2114061598420,"session":{"id":"9df4b79f-e4aa-4ec0-90dd-bcf297406d9c","name":"demo"},"start":{"position":10}}');
CREATE INDEX awake_sandboxes ON sandboxes (name) WHERE awake;
COMMIT;
