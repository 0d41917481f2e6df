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
INSERT INTO engrain_events VALUES ('default', 1, '\x0773ba2dc6b74a1fb1427dd852551f94', 1798525486812337, '{"event":"fact","text":"The user is Kim","at":1798525486812337,"authority":30,"kind":"identity"}', false);
INSERT INTO engrain_events VALUES ('default', 2, '\xb2d995b3fa164843b25212d0e76dfaf1', 1798525487414467, '{"event":"fact","text":"Duty is a fifth","at":1798525487414467,"authority":30,"key":"duty","slot":2,"source":"the law","about":[[{"symbol":"shop/tax.py::vat","kind":"function","version":1,"hash":"ae5dc8599f67b28a","sketch":"2d914a5f4ef770427c2ba566d28d","clues":"833ea39170d47d4db3f8aecd16cf26da0250483ab993f0c577c964dc93b0324a","others":"47c2b09d875e697a","file":"83ddb704bf27"}]]}', false);
INSERT INTO engrain_events VALUES ('default', 3, '\x717489ffbdca4a60b6c3cc63c815fc27', 1798525487417895, '{"event":"fact","text":"Ten costs twelve","at":1798525487417895,"authority":30,"depends_on":[2],"expires":4070908800000000}', false);
INSERT INTO engrain_events VALUES ('default', 4, '\x3439368a91ea4754b639db20112c8ccd', 1798525487423759, '{"event":"fact","text":"Duty is a quarter","at":1798525487423759,"authority":30,"key":"duty","slot":2,"about":[[{"symbol":"shop/tax.py::vat","kind":"function","version":1,"hash":"ae5dc8599f67b28a","sketch":"2d914a5f4ef770427c2ba566d28d","clues":"833ea39170d47d4db3f8aecd16cf26da0250483ab993f0c577c964dc93b0324a","others":"47c2b09d875e697a","file":"83ddb704bf27"}]]}', false);
INSERT INTO engrain_events VALUES ('default', 5, '\x0c4f5282967448f680991e03082dcc18', 1798525487431182, '{"event":"restatement","fact":4,"at":1798525487431182,"authority":90}', false);
INSERT INTO engrain_events VALUES ('default', 6, '\x0d33cd7383ec4f5d92b8899a3bfd380f', 1798525487435540, '{"event":"fact","text":"Pay is private","at":1798525487435540,"authority":30,"scope":"draft","audience":["hr"],"constraint":true}', false);
INSERT INTO engrain_events VALUES ('default', 7, '\x7e4170516b61474f9b55ac00692d4ed5', 1798525487437551, '{"event":"turn","text":"Where is my parcel?","at":1798525487437551,"authority":30,"speaker":"Kim","session":"s"}', false);
INSERT INTO engrain_events VALUES ('default', 8, '\xdd1953030ad74f9288087c69eab5c202', 1798525487439180, '{"event":"turn","text":"It left on Monday.","at":1798525487439180,"authority":30,"speaker":"Kim","session":"s"}', false);
INSERT INTO engrain_events VALUES ('default', 9, '\x83d06301f78147488b9acffb1cf5b437', 1798525487440858, '{"event":"turn","text":"Merci, café à 5 €.","at":1798525487440858,"authority":30,"speaker":"Kim","session":"s"}', false);
INSERT INTO engrain_events VALUES ('default', 10, '\x4e25abce7f8b49a0b5bc88f3c4c3d1f6', 1798525487442667, '{"event":"fact","text":"A mistake","at":1798525487442667,"authority":30}', false);
INSERT INTO engrain_events VALUES ('default', 11, '\xdd47c42826a0468687eca2047caefcc8', 1798525487444321, '{"event":"retraction","memories":[10]}', false);
INSERT INTO engrain_events VALUES ('default', 12, '\x23b98e4ffddf4c9ba12ac2402981881e', 1798525487445963, '{"event":"fact","text":"","at":1798525487445963,"authority":30}', true);
INSERT INTO engrain_events VALUES ('default', 13, '\xe6187d8037de479e8e4ca15a77708694', 1798525487447803, '{"event":"forgetting","memories":[12]}', false);
INSERT INTO engrain_events VALUES ('default', 14, '\x8cd4bac3d95f46c398e6303bcdbff66a', 1798525487987762, '{"event":"fact","text":"Raise the duty\nnew rate\n```python\nvat(1)\n```","at":1798525487987762,"authority":30,"kind":"skill","key":"skill:raise-the-duty","slot":14,"about":[[{"symbol":"shop/tax.py::vat","kind":"function","version":1,"hash":"ae5dc8599f67b28a","sketch":"2d914a5f4ef770427c2ba566d28d","clues":"833ea39170d47d4db3f8aecd16cf26da0250483ab993f0c577c964dc93b0324a","others":"47c2b09d875e697a","file":"83ddb704bf27","from_text":true}]],"procedure":{"name":"Raise the duty","steps":["```python\nvat(1)\n```"],"triggers":["new rate"],"symbols":["vat"],"essence":"1:76d767b75de83d44071a6e9150bcc43d"}}', false);
INSERT INTO engrain_events VALUES ('default', 15, '\x69f5782b05d9480b8f4e9cc717602a88', 1798525487990632, '{"event":"outcome","skill":14,"success":true}', false);
INSERT INTO engrain_events VALUES ('default', 16, '\x9e413f5f627c484c87fe052525817c65', 1798525488001080, '{"event":"enrichment","content":"3f9ce42c2e3bfffaf4bcf5cf","path":"DESIGN.md","authority":30,"summary":"Why.","cited":[{"path":"shop/cart.py","name":"Cart.total","content":"fcdbb69024621d6033b27081"}]}', false);
INSERT INTO engrain_events VALUES ('other', 1, '\x5ce73496e1e54bf192d17f0b3ebdafdc', 1798525488005495, '{"event":"fact","text":"tea: green, 1","at":1798525488005495,"authority":30,"key":"lgkrvpgqdjntklcfcmhdnlcrvljlnptmvvhqjdcjljttckdqcrqhhbrgmdfnrbqkrrbhhbkfgncjpq","slot":1,"source":"langgraph item PCOIXDSWFIWU4LJKK3JFDSWOZRKYVVKRZLE4YTQFOKVZKSSSCOK2ZIUV2KFVEU7TSR2AYY3LOXZEU43SMIAZURAQJU======"}', false);
INSERT INTO engrain_notes VALUES ('', 'format', '1');
INSERT INTO engrain_notes VALUES ('', 'token 281e829cd065', '{"hash":"82c6d623e7659e6ca28fad12864d86d581d483619c6d0db24393936982ad41b8","grant":{"id":"281e829cd065","label":"","namespaces":[],"prefixes":["a"],"roles":[],"authority":30,"writes":true,"created":"2026-12-29T06:24:48.278354Z","revoked":false}}');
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
