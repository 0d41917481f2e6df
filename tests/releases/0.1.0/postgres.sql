CREATE TABLE engrain_events (
    namespace text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    uuid bytea NOT NULL,
    recorded_at bigint NOT NULL,
    body text NOT NULL,
    erased boolean NOT NULL
);
CREATE TABLE engrain_notes (
    namespace text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);
CREATE TABLE engrain_receipts (
    namespace text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    expires bigint NOT NULL
);
CREATE TABLE engrain_snapshots (
    namespace text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL COLLATE pg_catalog."C",
    piece integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY engrain_snapshots ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE engrain_vectors (
    namespace text NOT NULL COLLATE pg_catalog."C",
    embedder text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    vector bytea NOT NULL
);
INSERT INTO engrain_events VALUES ('default', 1, '\x7c2737be2abc4c8f8fea6a5fb6d4983d', 1798522538868638, '{"event":"fact","text":"The user is Kim","at":1798522538868638,"authority":30,"kind":"identity"}', false);
INSERT INTO engrain_events VALUES ('default', 2, '\x541c8c23dea64b408a1b60fa33980c50', 1798522539235749, '{"event":"fact","text":"Duty is a fifth","at":1798522539235749,"authority":30,"key":"duty","slot":2,"source":"the law","about":[[{"symbol":"shop/tax.py::vat","kind":"function","version":1,"hash":"ae5dc8599f67b28a","sketch":"2d914a5f4ef770427c2ba566d28d","clues":"833ea39170d47d4db3f8aecd16cf26da0250483ab993f0c577c964dc93b0324a","others":"47c2b09d875e697a","file":"83ddb704bf27"}]]}', false);
INSERT INTO engrain_events VALUES ('default', 3, '\x614dcc63efa94dc9bc78e049ebf9245c', 1798522539244604, '{"event":"fact","text":"Ten costs twelve","at":1798522539244604,"authority":30,"depends_on":[2],"expires":4070908800000000}', false);
INSERT INTO engrain_events VALUES ('default', 4, '\xc44230e33b7a4d58983f3ccb29b2f020', 1798522539249711, '{"event":"fact","text":"Duty is a quarter","at":1798522539249711,"authority":30,"key":"duty","slot":2,"about":[[{"symbol":"shop/tax.py::vat","kind":"function","version":1,"hash":"ae5dc8599f67b28a","sketch":"2d914a5f4ef770427c2ba566d28d","clues":"833ea39170d47d4db3f8aecd16cf26da0250483ab993f0c577c964dc93b0324a","others":"47c2b09d875e697a","file":"83ddb704bf27"}]]}', false);
INSERT INTO engrain_events VALUES ('default', 5, '\xad8696a0cae84c9daaf173a0c42f50e6', 1798522539254042, '{"event":"restatement","fact":4,"at":1798522539254042,"authority":90}', false);
INSERT INTO engrain_events VALUES ('default', 6, '\x31a2bb9bd71f43a489cfb4be12b47239', 1798522539262510, '{"event":"fact","text":"Pay is private","at":1798522539262510,"authority":30,"scope":"draft","audience":["hr"],"constraint":true}', false);
INSERT INTO engrain_events VALUES ('default', 7, '\x47c150904bba495b8850848140c38366', 1798522539263703, '{"event":"turn","text":"Where is my parcel?","at":1798522539263703,"authority":30,"speaker":"Kim","session":"s"}', false);
INSERT INTO engrain_events VALUES ('default', 8, '\x142828f710614000b0a727a2e515b319', 1798522539268158, '{"event":"turn","text":"It left on Monday.","at":1798522539268158,"authority":30,"speaker":"Kim","session":"s"}', false);
INSERT INTO engrain_events VALUES ('default', 9, '\x856dded6ec0348e79b8f4aa917e812ad', 1798522539272493, '{"event":"turn","text":"Merci, café à 5 €.","at":1798522539272493,"authority":30,"speaker":"Kim","session":"s"}', false);
INSERT INTO engrain_events VALUES ('default', 10, '\x980b3e4a1f394171828d56d92db4e384', 1798522539277034, '{"event":"fact","text":"A mistake","at":1798522539277034,"authority":30}', false);
INSERT INTO engrain_events VALUES ('default', 11, '\x003c78c5c3ec4c7eab4660a28a52010f', 1798522539280572, '{"event":"retraction","memories":[10]}', false);
INSERT INTO engrain_events VALUES ('default', 12, '\x0632cc6e74004d68b9e2231c70b9947f', 1798522539283716, '{"event":"fact","text":"","at":1798522539283716,"authority":30}', true);
INSERT INTO engrain_events VALUES ('default', 13, '\x32a272c29e7748fb8a8f09faa60eb0a9', 1798522539285178, '{"event":"forgetting","memories":[12]}', false);
INSERT INTO engrain_events VALUES ('default', 14, '\xaa2992df4ab14c0690db7552e07f4f73', 1798522539845829, '{"event":"fact","text":"Raise the duty\nnew rate\n```python\nvat(1)\n```","at":1798522539845829,"authority":30,"kind":"skill","key":"skill:raise-the-duty","slot":14,"about":[[{"symbol":"shop/tax.py::vat","kind":"function","version":1,"hash":"ae5dc8599f67b28a","sketch":"2d914a5f4ef770427c2ba566d28d","clues":"833ea39170d47d4db3f8aecd16cf26da0250483ab993f0c577c964dc93b0324a","others":"47c2b09d875e697a","file":"83ddb704bf27","from_text":true}]],"procedure":{"name":"Raise the duty","steps":["```python\nvat(1)\n```"],"triggers":["new rate"],"symbols":["vat"],"essence":"1:76d767b75de83d44071a6e9150bcc43d"}}', false);
INSERT INTO engrain_events VALUES ('default', 15, '\x9a8b1bacf87a4a1896cb3847519498aa', 1798522539852580, '{"event":"outcome","skill":14,"success":true}', false);
INSERT INTO engrain_events VALUES ('default', 16, '\xc5e3ac95bdbd46d6aa96610f026a8365', 1798522539863288, '{"event":"enrichment","content":"3f9ce42c2e3bfffaf4bcf5cf","path":"DESIGN.md","authority":30,"summary":"Why.","cited":[{"path":"shop/cart.py","name":"Cart.total","content":"fcdbb69024621d6033b27081"}]}', false);
INSERT INTO engrain_events VALUES ('other', 1, '\xcd58a2d7d9ec42b6962dd1dd4f24aaa6', 1798522539870858, '{"event":"fact","text":"tea: green, 1","at":1798522539870858,"authority":30,"key":"lgkrvpgqdjntklcfcmhdnlcrvljlnptmvvhqjdcjljttckdqcrqhhbrgmdfnrbqkrrbhhbkfgncjpq","slot":1,"source":"langgraph item PCOIXDSWFIWU4LJKK3JFDSWOZRKYVVKRZLE4YTQFOKVZKSSSCOK2ZIUV2KFVEU7TSR2AYY3LOXZEU43SMIAZURAQJU======"}', false);
INSERT INTO engrain_notes VALUES ('', 'format', '1');
INSERT INTO engrain_notes VALUES ('', 'token 8efa2ced8cc9', '{"hash":"c32edbfbc1a3df4957d67a0545b46757adf437b76248d8bb2af0c0810a952242","grant":{"id":"8efa2ced8cc9","label":"","namespaces":[],"prefixes":["a"],"roles":[],"authority":30,"writes":true,"created":"2026-12-29T05:35:40.177537Z","revoked":false}}');
ALTER TABLE ONLY engrain_events
    ADD CONSTRAINT engrain_events_pkey PRIMARY KEY (namespace, "position");
ALTER TABLE ONLY engrain_notes
    ADD CONSTRAINT engrain_notes_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY engrain_receipts
    ADD CONSTRAINT engrain_receipts_pkey PRIMARY KEY (namespace, key);
ALTER TABLE ONLY engrain_snapshots
    ADD CONSTRAINT engrain_snapshots_pkey PRIMARY KEY (namespace, part, piece);
ALTER TABLE ONLY engrain_vectors
    ADD CONSTRAINT engrain_vectors_pkey PRIMARY KEY (namespace, embedder, "position");
