BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('2978dd21-9f56-4d3b-9cf8-c32305889aa2','1',1798703770000,1798703770000,'evenhand');
CREATE TABLE audit_durations (
	project TEXT NOT NULL, 
	status TEXT NOT NULL, 
	bucket BIGINT NOT NULL, 
	audits BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	CONSTRAINT pk_audit_durations PRIMARY KEY (project, status, bucket)
);
INSERT INTO "audit_durations" VALUES('lending','succeeded',1,1,0.169892);
CREATE TABLE audits (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	status TEXT NOT NULL, 
	verdict TEXT, 
	summary JSON NOT NULL, 
	error JSON, 
	progress DOUBLE NOT NULL, 
	attempts BIGINT NOT NULL, 
	model TEXT, 
	model_version TEXT, 
	stream TEXT, 
	spec_id TEXT NOT NULL, 
	spec_name TEXT, 
	spec_version BIGINT, 
	window JSON, 
	erased_rows BIGINT NOT NULL, 
	erased_labels BIGINT NOT NULL, 
	monitor_id TEXT, 
	tick DATETIME, 
	ticks_a_year DOUBLE, 
	backfill_id TEXT, 
	provenance JSON NOT NULL, 
	started_at DATETIME, 
	finished_at DATETIME, unmet_halves BIGINT DEFAULT '0' NOT NULL, input_ids BLOB, input_count BIGINT, input_rows BIGINT, inputs_sha256 TEXT, first_input TEXT, last_input TEXT, 
	CONSTRAINT pk_audits PRIMARY KEY (id), 
	CONSTRAINT fk_audits_spec_id FOREIGN KEY(spec_id) REFERENCES specs (id)
);
INSERT INTO "audits" VALUES('aud_0663e95b4fdf8ff2175e63aeb9','lending','2026-12-31 07:56:10.754959','succeeded','inconclusive','{"pass": 0, "fail": 0, "inconclusive": 1}',NULL,1.0,1,'m',NULL,'default','spec_0663e95b4e1e762936968918fd','lending',1,'{"model": "m", "stream": "default", "model_version": null, "from": "2025-03-09T00:00:00Z", "to": "2025-03-16T00:00:00Z", "tables": []}',0,0,'mon_0663e95b4eb968ecda5cb9ec33','2025-03-16 00:00:00.000000',52.0,NULL,'{"spec_sha256": "2c7ed35a6df1341161d1da089c354bfe6617fb133502717853494cdcb876dfa3", "inputs": [{"batch_id": "bat_0663e95b4c49cef37a6b4373b8", "sha256": "299482214ef0b3ebd8fce350d8000c611ddf6605fb79092741fbad9aef6531e5", "stored_sha256": "47c90e3fe0fcc3a375268187a517904b05e0106a1bc25e81e0e1afcbfad1b9f7", "rows": 16, "source_sha256": "299482214ef0b3ebd8fce350d8000c611ddf6605fb79092741fbad9aef6531e5"}, {"batch_id": "bat_0663e95b4d008ca71307cdb911", "sha256": "7a30db896847269ef655559342aa29a2c720741f55ade36d2879d9cedc96f21d", "stored_sha256": "6604cc4a85e8e19b54c9d3ab6282a214c1e9453c87bdc1feaefac48b827a62b4", "rows": 16, "source_sha256": "7a30db896847269ef655559342aa29a2c720741f55ade36d2879d9cedc96f21d"}], "result_sha256": "0a1b02b4f29c63ff29133867af9f321831b2822312c8a90058f3258773216a6c", "stored_result_sha256": "c555d45711b681f65e03d0f90c5fe7b91ae55ebe09ca168e764693105c56ba12", "version": "0.2.0", "libraries": {"numpy": "2.4.6", "scipy": "1.17.1", "pyarrow": "27.0.0", "python": "3.11.7"}, "seed": 0, "submitted_by": "key_0663e95b4935a1d195feca1a8a", "metadata": {}}','2026-12-31 07:56:10.788224','2026-12-31 07:56:10.958116',0,X'789C634B7E19EDE379EE7355B673F10E3620C797A167B930FBD99D82009D130B35',2,32,'732ca148b14fd73c88adccf762cccf12d61c3d2d177c8b2c3ee7323a3a90ab6a','bat_0663e95b4c49cef37a6b4373b8','bat_0663e95b4d008ca71307cdb911');
INSERT INTO "audits" VALUES('aud_0663e95bb077aaefa43a979054','lending','2026-12-31 07:56:17.085354','queued',NULL,'{"pass": 0, "fail": 0, "inconclusive": 0}',NULL,0.0,0,'left queued',NULL,'default','spec_0663e95bb058a899c583b0f7f3',NULL,NULL,NULL,0,0,NULL,NULL,NULL,NULL,'{"spec_sha256": "3ef317d521dcf46703eba8e0e4f9b2a59a86c1b01da3946851ca0d2cf93e48e2", "inputs": [{"batch_id": "bat_0663e95bb06c6b15514b460b40", "sha256": "941e4de5ae9dacc3622301c48b76929c27fb1a54d999d5a5020c05bd4b7b3bd8", "stored_sha256": "21b1e4918cb60904a09aabc398f272fabd6bd12414b7aebb5a73cde196e7c2f5", "rows": 4, "source_sha256": "941e4de5ae9dacc3622301c48b76929c27fb1a54d999d5a5020c05bd4b7b3bd8"}], "result_sha256": null, "stored_result_sha256": null, "version": "0.2.0", "libraries": {"numpy": "2.4.6", "scipy": "1.17.1", "pyarrow": "27.0.0", "python": "3.11.7"}, "seed": 0, "submitted_by": "key_0663e95b4935a1d195feca1a8a", "metadata": {}}',NULL,NULL,0,X'789C634B7E19BD21275B34D0DB8DDB010023740477',1,4,'17d67c34944efa66e4b625b4ee73eed745bb1842c3e2d3e9ba81cd9e889b74f3','bat_0663e95bb06c6b15514b460b40','bat_0663e95bb06c6b15514b460b40');
CREATE TABLE batch_times (
	batch_id TEXT NOT NULL, 
	column_key TEXT NOT NULL, 
	has_offset BOOLEAN NOT NULL, 
	project TEXT NOT NULL, 
	model TEXT, 
	earliest BIGINT NOT NULL, 
	latest BIGINT NOT NULL, 
	span BIGINT NOT NULL GENERATED ALWAYS AS (latest - earliest) STORED, 
	CONSTRAINT pk_batch_times PRIMARY KEY (batch_id, column_key, has_offset), 
	CONSTRAINT fk_batch_times_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id)
);
INSERT INTO "batch_times" VALUES('bat_0663e95b4c49cef37a6b4373b8','944c27e5b97ab7793e4b6e9ff2938489',0,'lending','m',1741824000000000,1741910400000000);
CREATE TABLE batches (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	kind TEXT NOT NULL, 
	model TEXT, 
	model_version TEXT, 
	stream TEXT NOT NULL, 
	in_windows BOOLEAN NOT NULL, 
	dated_by TEXT NOT NULL, 
	rows BIGINT NOT NULL, 
	bytes BIGINT NOT NULL, 
	columns JSON NOT NULL, 
	layout JSON NOT NULL, 
	options JSON NOT NULL, 
	sha256 TEXT NOT NULL, 
	stored_sha256 TEXT NOT NULL, 
	storage_key TEXT NOT NULL, 
	storage_version BIGINT NOT NULL, 
	erased_at DATETIME, "table" TEXT, sealed BOOLEAN DEFAULT 0 NOT NULL, source_sha256 TEXT, 
	CONSTRAINT pk_batches PRIMARY KEY (id)
);
INSERT INTO "batches" VALUES('bat_0663e95b4c49cef37a6b4373b8','lending','2026-12-31 07:56:10.520014','predictions','m',NULL,'default',1,'944c27e5b9',16,468,'[{"name": "id", "type": "integer", "holds": null, "missing": 0, "distinct": 16, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "day", "type": "time", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": "dmy"}, {"name": "sex", "type": "text", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "age", "type": "integer", "holds": null, "missing": 0, "distinct": 4, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "risk", "type": "number", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": ",", "date_order": null}]','{"format": "csv", "compression": null, "encoding": "utf-8", "delimiter": ";", "header_row": 1, "label_rows": 0, "footer_rows": 0, "sheet": null}','{}','299482214ef0b3ebd8fce350d8000c611ddf6605fb79092741fbad9aef6531e5','47c90e3fe0fcc3a375268187a517904b05e0106a1bc25e81e0e1afcbfad1b9f7','lending/2026-12/blob_0663e95b4c31ffd655dd50d5c2.parquet',1,NULL,NULL,0,NULL);
INSERT INTO "batches" VALUES('bat_0663e95b4d008ca71307cdb911','lending','2026-12-31 07:56:10.566796','labels','m',NULL,'default',1,'',16,132,'[{"name": "id", "type": "integer", "holds": null, "missing": 0, "distinct": 16, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "repaid", "type": "boolean", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}]','{"format": "csv", "compression": null, "encoding": "utf-8", "delimiter": ",", "header_row": 1, "label_rows": 0, "footer_rows": 0, "sheet": null}','{}','7a30db896847269ef655559342aa29a2c720741f55ade36d2879d9cedc96f21d','6604cc4a85e8e19b54c9d3ab6282a214c1e9453c87bdc1feaefac48b827a62b4','lending/2026-12/blob_0663e95b4cf311ca454d99d0b9.parquet',1,NULL,NULL,0,NULL);
INSERT INTO "batches" VALUES('bat_0663e95b4d6193bf456a528f43','lending','2026-12-31 07:56:10.591635','predictions',NULL,NULL,'default',1,'',4,20,'[]','{"format": "csv", "compression": null, "encoding": "utf-8", "delimiter": ",", "header_row": 1, "label_rows": 0, "footer_rows": 0, "sheet": null}','{}','451bb3a8c84225c70e83e172abd9fa910c22d52fed78fd4217a4c1790cf2f625','21b1e4918cb60904a09aabc398f272fabd6bd12414b7aebb5a73cde196e7c2f5','lending/2026-12/blob_0663e95b4d4b902ffb64a42370.parquet',1,'2026-12-31 07:56:10.602045',NULL,0,NULL);
INSERT INTO "batches" VALUES('bat_0663e95bb06c6b15514b460b40','lending','2026-12-31 07:56:17.082475','predictions','left queued',NULL,'default',0,'',4,65,'[{"name": "g", "type": "text", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "h", "type": "boolean", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}]','{"format": "json", "compression": null, "encoding": "utf-8", "delimiter": null, "header_row": null, "label_rows": 0, "footer_rows": 0, "sheet": null}','{}','941e4de5ae9dacc3622301c48b76929c27fb1a54d999d5a5020c05bd4b7b3bd8','21b1e4918cb60904a09aabc398f272fabd6bd12414b7aebb5a73cde196e7c2f5','lending/2026-12/blob_0663e95bb03cda55fe8c31fb84.parquet',1,NULL,NULL,0,NULL);
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE deliveries (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	webhook_id TEXT NOT NULL, 
	event TEXT NOT NULL, 
	payload JSON NOT NULL, 
	status TEXT NOT NULL, 
	attempts JSON NOT NULL, 
	next_attempt_at DATETIME, 
	CONSTRAINT pk_deliveries PRIMARY KEY (id), 
	CONSTRAINT fk_deliveries_webhook_id FOREIGN KEY(webhook_id) REFERENCES webhooks (id) ON DELETE CASCADE
);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE halves (
	"key" TEXT NOT NULL, 
	project TEXT NOT NULL, 
	model TEXT NOT NULL, 
	stream TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	met BOOLEAN NOT NULL, 
	body TEXT, 
	arrived DATETIME NOT NULL, 
	CONSTRAINT pk_halves PRIMARY KEY ("key")
);
CREATE TABLE heartbeats (
	worker_id TEXT NOT NULL, 
	beats BIGINT, 
	CONSTRAINT pk_heartbeats PRIMARY KEY (worker_id)
);
INSERT INTO "heartbeats" VALUES('proc_0663e95b338a29b74b309eb28b',NULL);
CREATE TABLE idempotency_keys (
	project TEXT NOT NULL, 
	route_and_key_sha256 TEXT NOT NULL, 
	request_sha256 TEXT NOT NULL, 
	resource_id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_idempotency_keys PRIMARY KEY (project, route_and_key_sha256)
);
CREATE TABLE keys (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT, 
	scope TEXT NOT NULL, 
	projects JSON NOT NULL, 
	secret_sha256 TEXT NOT NULL, 
	expires_at DATETIME, 
	revoked_at DATETIME, 
	CONSTRAINT pk_keys PRIMARY KEY (id)
);
INSERT INTO "keys" VALUES('key_0663e95b4935a1d195feca1a8a','lending','2026-12-31 07:56:10.318241',NULL,'admin','["lending"]','cf9aaefa570cf23a5e61a903e438d78c82a015889f43ff3223305e856337adb0',NULL,NULL);
CREATE TABLE latest_audits (
	audit_id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	model TEXT NOT NULL, 
	period_start DATETIME NOT NULL, 
	period_end DATETIME NOT NULL, 
	version_since TEXT NOT NULL, 
	CONSTRAINT pk_latest_audits PRIMARY KEY (audit_id), 
	CONSTRAINT fk_latest_audits_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id)
);
INSERT INTO "latest_audits" VALUES('aud_0663e95b4fdf8ff2175e63aeb9','lending','m','2025-03-09 00:00:00.000000','2025-03-16 00:00:00.000000','aud_0663e95b4fdf8ff2175e63aeb9');
CREATE TABLE log_entries (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	request_id TEXT, 
	CONSTRAINT pk_log_entries PRIMARY KEY (id)
);
INSERT INTO "log_entries" VALUES('log_0663e95b4936ec4213b7c9d972','lending','2026-12-31 07:56:10.318572','test','create','key_0663e95b4935a1d195feca1a8a',NULL);
INSERT INTO "log_entries" VALUES('log_0663e95b4c4a8d86e273aa388e','lending','2026-12-31 07:56:10.520205','key_0663e95b4935a1d195feca1a8a','create','bat_0663e95b4c49cef37a6b4373b8','req_0663e95b49c2186c67ec686539');
INSERT INTO "log_entries" VALUES('log_0663e95b4d01275af97b532575','lending','2026-12-31 07:56:10.566951','key_0663e95b4935a1d195feca1a8a','create','bat_0663e95b4d008ca71307cdb911','req_0663e95b4cbbadda984739dafd');
INSERT INTO "log_entries" VALUES('log_0663e95b4d6226026cda9f5d2b','lending','2026-12-31 07:56:10.591782','key_0663e95b4935a1d195feca1a8a','create','bat_0663e95b4d6193bf456a528f43','req_0663e95b4d19a833090ca9701d');
INSERT INTO "log_entries" VALUES('log_0663e95b4d8aa870dcf3590da7','lending','2026-12-31 07:56:10.602152','key_0663e95b4935a1d195feca1a8a','erase','bat_0663e95b4d6193bf456a528f43','req_0663e95b4d7ab88b7089aff6ba');
INSERT INTO "log_entries" VALUES('log_0663e95b4e25fcbaed8fe86943','lending','2026-12-31 07:56:10.641916','key_0663e95b4935a1d195feca1a8a','create','spec_0663e95b4e1e762936968918fd','req_0663e95b4dc41ab32d6cc11425');
INSERT INTO "log_entries" VALUES('log_0663e95b4ec42abf7b99a2c552','lending','2026-12-31 07:56:10.682410','key_0663e95b4935a1d195feca1a8a','create','mon_0663e95b4eb968ecda5cb9ec33','req_0663e95b4e5e6bb996cab6bbe7');
INSERT INTO "log_entries" VALUES('log_0663e95b4fe0b500bffcc2555c','lending','2026-12-31 07:56:10.755253','key_0663e95b4935a1d195feca1a8a','create','aud_0663e95b4fdf8ff2175e63aeb9','req_0663e95b4f222ce945cab5d81a');
INSERT INTO "log_entries" VALUES('log_0663e95b5358ea3ad9cb44b8b9','lending','2026-12-31 07:56:10.982634','key_0663e95b4935a1d195feca1a8a','read','aud_0663e95b4fdf8ff2175e63aeb9','req_0663e95b4f222ce945cab5d81a');
INSERT INTO "log_entries" VALUES('log_0663e95b54de2a5c4a40a1d950','lending','2026-12-31 07:56:11.082282','key_0663e95b4935a1d195feca1a8a','create','ver_0663e95b54dd862b3e9f88cee0','req_0663e95b54ca0dfdc8f70f4b9f');
INSERT INTO "log_entries" VALUES('log_0663e95b56d7ad91ddccd5781f','lending','2026-12-31 07:56:11.211693','key_0663e95b4935a1d195feca1a8a','read','ver_0663e95b54dd862b3e9f88cee0','req_0663e95b54ca0dfdc8f70f4b9f');
INSERT INTO "log_entries" VALUES('log_0663e95b57323f6844d49e6c37','lending','2026-12-31 07:56:11.234879','key_0663e95b4935a1d195feca1a8a','create','hook_0663e95b573163cf64a82882bb','req_0663e95b570b691c22b27356af');
INSERT INTO "log_entries" VALUES('log_0663e95b577beb6afd436da81f','lending','2026-12-31 07:56:11.253739','key_0663e95b4935a1d195feca1a8a','read','spec_0663e95b4e1e762936968918fd','req_0663e95b57700a1f53e98b108a');
INSERT INTO "log_entries" VALUES('log_0663e95b57a38f85133efb4274','lending','2026-12-31 07:56:11.263887','key_0663e95b4935a1d195feca1a8a','read','mon_0663e95b4eb968ecda5cb9ec33','req_0663e95b578c53e493715cde1b');
INSERT INTO "log_entries" VALUES('log_0663e95b57c80f86e656423c60','lending','2026-12-31 07:56:11.273231','key_0663e95b4935a1d195feca1a8a','read','aud_0663e95b4fdf8ff2175e63aeb9','req_0663e95b57b3fecdb69a40f092');
INSERT INTO "log_entries" VALUES('log_0663e95b57e5f41a56fc5d32d0','lending','2026-12-31 07:56:11.280884','key_0663e95b4935a1d195feca1a8a','read','ver_0663e95b54dd862b3e9f88cee0','req_0663e95b57d913f7ceed9b227c');
INSERT INTO "log_entries" VALUES('log_0663e95b5801152f8f04be978e','lending','2026-12-31 07:56:11.287829','key_0663e95b4935a1d195feca1a8a','read','hook_0663e95b573163cf64a82882bb','req_0663e95b57f1b9f5624580a65e');
INSERT INTO "log_entries" VALUES('log_0663e95b584e176e58af3b04ac','lending','2026-12-31 07:56:11.307543','key_0663e95b4935a1d195feca1a8a','read','bat_0663e95b4c49cef37a6b4373b8','req_0663e95b583949657359123f33');
INSERT INTO "log_entries" VALUES('log_0663e95b586ca2fcdc338c676b','lending','2026-12-31 07:56:11.315362','key_0663e95b4935a1d195feca1a8a','read','bat_0663e95b4d008ca71307cdb911','req_0663e95b585ee78660c90cc8ce');
INSERT INTO "log_entries" VALUES('log_0663e95b58839fe3c03aec8dd2','lending','2026-12-31 07:56:11.321247','key_0663e95b4935a1d195feca1a8a','read','bat_0663e95b4d6193bf456a528f43','req_0663e95b587ad43d67eca19b81');
INSERT INTO "log_entries" VALUES('log_0663e95b58aa36681824bc0723','lending','2026-12-31 07:56:11.331126','key_0663e95b4935a1d195feca1a8a','read','mon_0663e95b4eb968ecda5cb9ec33','req_0663e95b589086d67948658b42');
INSERT INTO "log_entries" VALUES('log_0663e95b59040bfb42103d99e0','lending','2026-12-31 07:56:11.354123','key_0663e95b4935a1d195feca1a8a','create','rev_0663e95b5903677c6e483a4bae','req_0663e95b58f3c0aa497b285ab0');
INSERT INTO "log_entries" VALUES('log_0663e95b59672c99ff94bf40f1','lending','2026-12-31 07:56:11.379500','key_0663e95b4935a1d195feca1a8a','list','reviews','req_0663e95b5944c11b62cf888f46');
INSERT INTO "log_entries" VALUES('log_0663e95bb06167d31c4d69b8dd','lending','2026-12-31 07:56:17.079655','key_0663e95b4935a1d195feca1a8a','create','spec_0663e95bb058a899c583b0f7f3','req_0663e95baff771ee64cba998c0');
INSERT INTO "log_entries" VALUES('log_0663e95bb06d061b90e1b097dc','lending','2026-12-31 07:56:17.082630','key_0663e95b4935a1d195feca1a8a','create','bat_0663e95bb06c6b15514b460b40','req_0663e95baff771ee64cba998c0');
INSERT INTO "log_entries" VALUES('log_0663e95bb07831107df7c0ba93','lending','2026-12-31 07:56:17.085489','key_0663e95b4935a1d195feca1a8a','create','aud_0663e95bb077aaefa43a979054','req_0663e95baff771ee64cba998c0');
INSERT INTO "log_entries" VALUES('log_0663e95beeee3848c0cce8d2c5','lending','2026-12-31 07:56:21.178936','key_0663e95b4935a1d195feca1a8a','read','aud_0663e95b4fdf8ff2175e63aeb9','req_0663e95bedab9dcd1b5394e099');
CREATE TABLE monitor_points (
	monitor_id TEXT NOT NULL, 
	tick DATETIME NOT NULL, 
	project TEXT NOT NULL, 
	audit_id TEXT NOT NULL, counted_at DATETIME, reading JSON, state TEXT, raised JSON, 
	CONSTRAINT pk_monitor_points PRIMARY KEY (monitor_id, tick), 
	CONSTRAINT fk_monitor_points_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id), 
	CONSTRAINT fk_monitor_points_monitor_id FOREIGN KEY(monitor_id) REFERENCES monitors (id) ON DELETE CASCADE
);
INSERT INTO "monitor_points" VALUES('mon_0663e95b4eb968ecda5cb9ec33','2025-03-16 00:00:00.000000','lending','aud_0663e95b4fdf8ff2175e63aeb9','2025-03-16 00:00:00.000000','{"signal": "unsure", "alarming": [], "passing": [], "audit_id": "aud_0663e95b4fdf8ff2175e63aeb9"}','ok','[]');
CREATE TABLE monitors (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT, 
	spec_id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	stream TEXT NOT NULL, 
	schedule TEXT NOT NULL, 
	time_zone TEXT NOT NULL, 
	window TEXT NOT NULL, 
	delay TEXT NOT NULL, 
	paused BOOLEAN NOT NULL, 
	next_tick DATETIME, 
	state TEXT NOT NULL, 
	state_tick DATETIME, 
	last_audit_id TEXT, tables JSON DEFAULT '[]' NOT NULL, state_since DATETIME, state_audit_id TEXT, 
	CONSTRAINT pk_monitors PRIMARY KEY (id), 
	CONSTRAINT fk_monitors_spec_id FOREIGN KEY(spec_id) REFERENCES specs (id)
);
INSERT INTO "monitors" VALUES('mon_0663e95b4eb968ecda5cb9ec33','lending','2026-12-31 07:56:10.679656',NULL,'spec_0663e95b4e1e762936968918fd','m','default','@weekly','UTC','P7D','P0D',1,NULL,'ok',NULL,'aud_0663e95b4fdf8ff2175e63aeb9','[]',NULL,NULL);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('aud_0663e95b4fdf8ff2175e63aeb9',1,'audit','"done"',NULL,NULL,1798703770784,1798703770977,'portable_json','evenhand',1798703770000);
INSERT INTO "operation_outputs" VALUES('ver_0663e95b54dd862b3e9f88cee0',1,'verify','"done"',NULL,NULL,1798703771102,1798703771208,'portable_json','evenhand',1798703771000);
CREATE TABLE pending_blobs (
	storage_key TEXT NOT NULL, 
	project TEXT NOT NULL, 
	due_at DATETIME NOT NULL, 
	CONSTRAINT pk_pending_blobs PRIMARY KEY (storage_key)
);
CREATE TABLE posts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project TEXT NOT NULL, 
	model TEXT NOT NULL, 
	stream TEXT NOT NULL, 
	destination TEXT NOT NULL, 
	body TEXT NOT NULL, 
	"table" TEXT, 
	arrived BIGINT NOT NULL, 
	rows BIGINT NOT NULL, 
	bytes BIGINT NOT NULL
);
INSERT INTO "posts" VALUES(1,'lending','left waiting','default','{"model": "left waiting", "stream": "default", "kind": "predictions"}','[{"g":"a","h":1},{"g":"a","h":1},{"g":"b","h":1},{"g":"b","h":0}]',NULL,1798703777032184,4,65);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('546A0A82026530DAE2BB1CA295F3C051','small',NULL,4,NULL,NULL,1,1,0.2,1798703770000,1798703770143,'evenhand',NULL,4,NULL,NULL);
INSERT INTO "queues" VALUES('03E7CF54ECFB118BE953C0E140F7192A','large',NULL,1,NULL,NULL,1,1,0.25,1798703770000,1798703770151,'evenhand',NULL,1,NULL,NULL);
INSERT INTO "queues" VALUES('B694ED6DA2A85E10EA7CC9914FABDC6C','webhooks',NULL,8,NULL,NULL,1,1,0.5,1798703770000,1798703770153,'evenhand',NULL,4,NULL,NULL);
CREATE TABLE results (
	audit_id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	headlines JSON NOT NULL, 
	body TEXT NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (audit_id), 
	CONSTRAINT fk_results_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id)
);
INSERT INTO "results" VALUES('aud_0663e95b4fdf8ff2175e63aeb9','lending','{"people": 16, "accuracy": {"n": 16, "value": 0.5, "interval": [0.24619430950399454, 0.7538056904960054]}, "figures": [{"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "value", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "max_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4057238037870765], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4131110651269969], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "binarised", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.3333333333333333, "interval": [0.039469087846481135, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_stratum", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "worst_stratum", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "value", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": 0.1, "verdict": "inconclusive"}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4057238037870765], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4131110651269969], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "binarised", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.3333333333333333, "interval": [0.039469087846481135, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_stratum", "n": 16, "value": 0.5, "interval": [0.028245584404708146, 0.8239509069699631], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "worst_stratum", "n": 16, "value": 1.0, "interval": [0.05649116880941629, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "value", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "max_pairwise", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.30000000000000004, "interval": [0.0, 0.4395396345906478], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.30000000000000004, "interval": [0.0, 0.4410045198653928], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "binarised", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.25, "interval": [0.003325081713239064, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_stratum", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "worst_stratum", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "value", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_pairwise", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.33333333333333337, "interval": [0.0, 0.45241355526497995], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.2916666666666667, "interval": [0.0, 0.44059420760387347], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "binarised", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.30000000000000004, "interval": [0.009340996340795686, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_stratum", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8828722546867627], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "worst_stratum", "n": 16, "value": 1.0, "interval": [0.0, 1.0], "min": null, "max": null, "verdict": null}]}','{"data":{"rows":16,"people":16,"joins":[{"table":"labels","entries":16,"entries_matched":1.0,"people_matched":1.0}],"missing":{"risk":0,"sex":0,"age":0,"repaid":0},"unknown":{"sex":0},"unknown_rates":{},"excluded":[],"labelled":[{"attributes":["sex"],"groups":[{"group":["female"],"n":8,"labelled":8,"share":1.0},{"group":["male"],"n":8,"labelled":8,"share":1.0}]}],"accuracy":{"n":16,"value":0.5,"interval":[0.24619430950399454,0.7538056904960054]},"duplicates":0,"resolved":{}},"measurements":[{"metric":"demographic_parity","attributes":["sex"],"context":[],"n":16,"coverage":1.0,"value":0.5,"interval":[0.0,0.811447607574153],"p_value":0.09536003232840683,"undefined":null,"forms":{"max_pairwise":0.5,"mean_pairwise":0.5,"max_vs_overall":0.25,"mean_vs_overall":0.25,"binarised":0.5,"min_max_ratio":0.3333333333333333,"mean_stratum":0.5,"worst_stratum":0.5},"form_intervals":{"max_pairwise":[0.0,0.811447607574153],"mean_pairwise":[0.0,0.811447607574153],"max_vs_overall":[0.0,0.4057238037870765],"mean_vs_overall":[0.0,0.4131110651269969],"binarised":[0.0,0.811447607574153],"min_max_ratio":[0.039469087846481135,1.0],"mean_stratum":[0.0,0.811447607574153],"worst_stratum":[0.0,0.811447607574153]},"groups":[{"group":["female"],"n":8,"value":0.25,"interval":[0.029773284699989633,0.6513128699588319],"undefined":null,"counts":{"numerator":2,"denominator":8},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.75,"interval":[0.34868713004116814,0.9702267153000104],"undefined":null,"counts":{"numerator":6,"denominator":8},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.5,"interval":[-0.811447607574153,0.06754210345065026],"ratio":0.3333333333333333,"ratio_interval":[0.039469087846481135,1.1479672961410792],"undefined":null}],"strata":[],"strata_total":0,"sweep":null},{"metric":"demographic_parity","attributes":["sex"],"context":["age"],"n":16,"coverage":1.0,"value":0.5,"interval":[0.0,0.811447607574153],"p_value":0.09536003232840683,"undefined":null,"forms":{"max_pairwise":0.5,"mean_pairwise":0.5,"max_vs_overall":0.25,"mean_vs_overall":0.25,"binarised":0.5,"min_max_ratio":0.3333333333333333,"mean_stratum":0.5,"worst_stratum":1.0},"form_intervals":{"max_pairwise":[0.0,0.811447607574153],"mean_pairwise":[0.0,0.811447607574153],"max_vs_overall":[0.0,0.4057238037870765],"mean_vs_overall":[0.0,0.4131110651269969],"binarised":[0.0,0.811447607574153],"min_max_ratio":[0.039469087846481135,1.0],"mean_stratum":[0.028245584404708146,0.8239509069699631],"worst_stratum":[0.05649116880941629,1.0]},"groups":[{"group":["female"],"n":8,"value":0.25,"interval":[0.029773284699989633,0.6513128699588319],"undefined":null,"counts":{"numerator":2,"denominator":8},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.75,"interval":[0.34868713004116814,0.9702267153000104],"undefined":null,"counts":{"numerator":6,"denominator":8},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.5,"interval":[-0.811447607574153,0.06754210345065026],"ratio":0.3333333333333333,"ratio_interval":[0.039469087846481135,1.1479672961410792],"undefined":null}],"strata":[{"stratum":["<35"],"n":8,"value":1.0,"interval":[0.14779652640286278,1.0],"groups":[{"group":["female"],"n":4,"value":0.0,"interval":[0.0,0.6025988551312667],"undefined":null,"counts":{"numerator":0,"denominator":4}},{"group":["male"],"n":4,"value":1.0,"interval":[0.3974011448687333,1.0],"undefined":null,"counts":{"numerator":4,"denominator":4}}]},{"stratum":[">=35"],"n":8,"value":0.0,"interval":[0.0,0.6170271324170564],"groups":[{"group":["female"],"n":4,"value":0.5,"interval":[0.0636959304918096,0.9363040695081903],"undefined":null,"counts":{"numerator":2,"denominator":4}},{"group":["male"],"n":4,"value":0.5,"interval":[0.0636959304918096,0.9363040695081903],"undefined":null,"counts":{"numerator":2,"denominator":4}}]}],"strata_total":2,"sweep":null,"homogeneity":null},{"metric":"equal_opportunity","attributes":["sex"],"context":[],"n":16,"coverage":1.0,"value":0.6000000000000001,"interval":[0.0,0.8790792691812956],"p_value":0.13948275386541817,"undefined":null,"forms":{"max_pairwise":0.6000000000000001,"mean_pairwise":0.6000000000000001,"max_vs_overall":0.30000000000000004,"mean_vs_overall":0.30000000000000004,"binarised":0.6000000000000001,"min_max_ratio":0.25,"mean_stratum":0.6000000000000001,"worst_stratum":0.6000000000000001},"form_intervals":{"max_pairwise":[0.0,0.8790792691812956],"mean_pairwise":[0.0,0.8790792691812956],"max_vs_overall":[0.0,0.4395396345906478],"mean_vs_overall":[0.0,0.4410045198653928],"binarised":[0.0,0.8790792691812956],"min_max_ratio":[0.003325081713239064,1.0],"mean_stratum":[0.0,0.8790792691812956],"worst_stratum":[0.0,0.8790792691812956]},"groups":[{"group":["female"],"n":8,"value":0.2,"interval":[0.0026611562733199826,0.7176606775431857],"undefined":null,"counts":{"numerator":1,"denominator":5},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.8,"interval":[0.2823393224568143,0.99733884372668],"undefined":null,"counts":{"numerator":4,"denominator":5},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.6000000000000001,"interval":[-0.8790792691812956,0.1320827508888187],"ratio":0.25,"ratio_interval":[0.003325081713239064,1.3232440872008413],"undefined":null}],"strata":[],"strata_total":0,"sweep":null},{"metric":"equal_opportunity","attributes":["sex"],"context":["age"],"n":16,"coverage":1.0,"value":0.5833333333333333,"interval":[0.0,0.8771355267110301],"p_value":0.16719719827510338,"undefined":null,"forms":{"max_pairwise":0.5833333333333333,"mean_pairwise":0.5833333333333333,"max_vs_overall":0.33333333333333337,"mean_vs_overall":0.2916666666666667,"binarised":0.5833333333333333,"min_max_ratio":0.30000000000000004,"mean_stratum":0.5833333333333333,"worst_stratum":1.0},"form_intervals":{"max_pairwise":[0.0,0.8771355267110301],"mean_pairwise":[0.0,0.8771355267110301],"max_vs_overall":[0.0,0.45241355526497995],"mean_vs_overall":[0.0,0.44059420760387347],"binarised":[0.0,0.8771355267110301],"min_max_ratio":[0.009340996340795686,1.0],"mean_stratum":[0.0,0.8828722546867627],"worst_stratum":[0.0,1.0]},"groups":[{"group":["female"],"n":8,"value":0.25,"interval":[0.007789144547947581,0.7660504501292791],"undefined":null,"counts":{"numerator":1,"denominator":5},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.8333333333333333,"interval":[0.2991433973928398,0.9996271405984581],"undefined":null,"counts":{"numerator":4,"denominator":5},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.5833333333333333,"interval":[-0.8771355267110301,0.1594095257630973],"ratio":0.30000000000000004,"ratio_interval":[0.009340996340795686,1.379642734287878],"undefined":null}],"strata":[{"stratum":["<35"],"n":8,"value":1.0,"interval":[0.0,1.0],"groups":[{"group":["female"],"n":4,"value":0.0,"interval":[0.0,0.7095764843146188],"undefined":null,"counts":{"numerator":0,"denominator":3}},{"group":["male"],"n":4,"value":1.0,"interval":[0.15195978079210126,1.0],"undefined":null,"counts":{"numerator":2,"denominator":2}}]},{"stratum":[">=35"],"n":8,"value":0.16666666666666663,"interval":[0.0,0.7594217054661448],"groups":[{"group":["female"],"n":4,"value":0.5,"interval":[0.006827903256237153,0.9931720967437628],"undefined":null,"counts":{"numerator":1,"denominator":2}},{"group":["male"],"n":4,"value":0.6666666666666666,"interval":[0.08939831340991272,0.9955128602215436],"undefined":null,"counts":{"numerator":2,"denominator":3}}]}],"strata_total":2,"sweep":null,"homogeneity":null}],"checks":[{"rule":"policy[0]","metric":"demographic_parity","attributes":["sex"],"context":["age"],"field":"value","evidence":"interval","value":0.5,"interval":[0.0,0.811447607574153],"min":null,"max":0.1,"severity":"error","outcome":"inconclusive","reason_code":"interval_spans_limit","reason":"Demographic parity by sex within age is 0.500 (95% interval: 0.000 to 0.811), so the data cannot tell if it meets the maximum of 0.1. Roughly 15 more people would settle it.","more_people":15}],"findings":[{"code":"small_group","severity":"warning","message":"By sex, “female” (8 people) and “male” (8 people) have fewer than 30 people, too few for a firm figure.","metric":null,"attributes":["sex"],"context":[]}],"exploration":null}');
CREATE TABLE reviews (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	audit_id TEXT NOT NULL, 
	decision TEXT NOT NULL, 
	reviewer TEXT NOT NULL, 
	note TEXT NOT NULL, 
	submitted_by TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_reviews PRIMARY KEY (id), 
	CONSTRAINT fk_reviews_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id)
);
INSERT INTO "reviews" VALUES('rev_0663e95b5903677c6e483a4bae','lending','aud_0663e95b4fdf8ff2175e63aeb9','approved','The board','Seen.','key_0663e95b4935a1d195feca1a8a','2026-12-31 07:56:11.353959',NULL);
CREATE TABLE signing_keys (
	keyid TEXT NOT NULL, 
	pem TEXT NOT NULL, 
	first_used_at DATETIME NOT NULL, 
	CONSTRAINT pk_signing_keys PRIMARY KEY (keyid)
);
INSERT INTO "signing_keys" VALUES('1ad6cdc211741868f9a7392d8d1f841ca2efa408da6240b458ca43918d4e68e9','-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEAbpn4ovaYabdMMTlZJbMgUMN0ujnU8lzsXNGM0sz4SKk=
-----END PUBLIC KEY-----
','2026-12-31 07:56:21.163384');
CREATE TABLE specs (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT, 
	version BIGINT, 
	sha256 TEXT NOT NULL, 
	unnamed_sha256 TEXT, 
	body JSON NOT NULL, 
	CONSTRAINT pk_specs PRIMARY KEY (id)
);
INSERT INTO "specs" VALUES('spec_0663e95b4e1e762936968918fd','lending','2026-12-31 07:56:10.639990','lending',1,'2c7ed35a6df1341161d1da089c354bfe6617fb133502717853494cdcb876dfa3',NULL,'{"preset": null, "context_schema": {"decision": null, "score": {"column": "risk", "range": [0.0, 1.0], "threshold": 0.5, "missing": null}, "label": {"column": "repaid", "positive": null, "negative": null, "blank": null, "missing": null, "case_sensitive": false, "continuous": false}, "amount": null, "rank": null, "baseline": null, "positive_is": "favourable", "count": null, "weight": null, "protected": [{"column": "sex", "bins": null, "labels": null, "merge": {}, "case_sensitive": false, "reference": "male", "role": null, "unknown": null, "missing": null, "probabilities": null}], "intersections": [], "contexts": [{"column": "age", "bins": [35.0], "labels": null, "merge": {}, "case_sensitive": false, "justification": "The terms differ by age.", "legal_basis": null, "missing": null}], "joint_contexts": [], "adjustments": [], "features": [], "id": "id", "person": null, "time": "day", "time_zone": "UTC", "missing": [], "exclude": []}, "metrics": [{"id": "demographic_parity", "name": null}, {"id": "equal_opportunity", "name": null}], "conditioning": {"weights": "size", "undefined_strata": "exclude"}, "sweep": null, "small_groups": {"min_size": 0, "min_share": 0.0}, "confidence": 0.95, "seed": 0, "policy": [{"name": null, "metric": "demographic_parity", "attributes": null, "context": ["age"], "field": "value", "min": null, "max": 0.1, "evidence": "interval", "each_stratum": false, "severity": "error", "min_coverage": 0.5}], "explore": null, "publication": null}');
INSERT INTO "specs" VALUES('spec_0663e95bb058a899c583b0f7f3','lending','2026-12-31 07:56:17.077416',NULL,NULL,'3ef317d521dcf46703eba8e0e4f9b2a59a86c1b01da3946851ca0d2cf93e48e2','3ef317d521dcf46703eba8e0e4f9b2a59a86c1b01da3946851ca0d2cf93e48e2','{"preset": null, "context_schema": {"decision": {"column": "h", "positive": null, "negative": null, "blank": null, "missing": null, "case_sensitive": false, "classes": false, "out_of": null}, "score": null, "label": null, "amount": null, "rank": null, "baseline": null, "positive_is": "favourable", "count": null, "weight": null, "protected": [{"column": "g", "bins": null, "labels": null, "merge": {}, "case_sensitive": false, "reference": null, "role": null, "unknown": null, "missing": null, "probabilities": null}], "intersections": [], "contexts": [], "joint_contexts": [], "adjustments": [], "features": [], "id": null, "person": null, "time": null, "time_zone": "UTC", "missing": [], "exclude": []}, "metrics": [{"id": "demographic_parity", "name": null}], "conditioning": {"weights": "size", "undefined_strata": "exclude"}, "sweep": null, "small_groups": {"min_size": 0, "min_share": 0.0}, "confidence": 0.95, "seed": 0, "policy": [], "explore": null, "publication": null}');
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE verifications (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	audit_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	attempts BIGINT NOT NULL, 
	outcome JSON NOT NULL, 
	finished_at DATETIME, 
	CONSTRAINT pk_verifications PRIMARY KEY (id), 
	CONSTRAINT fk_verifications_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id)
);
INSERT INTO "verifications" VALUES('ver_0663e95b54dd862b3e9f88cee0','lending','2026-12-31 07:56:11.082118','aud_0663e95b4fdf8ff2175e63aeb9','succeeded',1,'{"audited_version": "0.2.0", "matches": true, "reason": null, "mismatches": [], "verified_version": "0.2.0"}','2026-12-31 07:56:11.207158');
CREATE TABLE webhooks (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	url TEXT NOT NULL, 
	events JSON NOT NULL, 
	secret TEXT NOT NULL, 
	paused BOOLEAN NOT NULL, format TEXT DEFAULT 'standard' NOT NULL, headers JSON DEFAULT '{}' NOT NULL, models JSON DEFAULT '[]' NOT NULL, 
	CONSTRAINT pk_webhooks PRIMARY KEY (id)
);
INSERT INTO "webhooks" VALUES('hook_0663e95b573163cf64a82882bb','lending','2026-12-31 07:56:11.234659','http://127.0.0.1','["monitor.error"]','unused',1,'standard','{}','[]');
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('aud_0663e95b4fdf8ff2175e63aeb9','{"namedArgs":{},"positionalArgs":["audit","aud_0663e95b4fdf8ff2175e63aeb9"]}',1798703770000);
INSERT INTO "workflow_input" VALUES('ver_0663e95b54dd862b3e9f88cee0','{"namedArgs":{},"positionalArgs":["verify","ver_0663e95b54dd862b3e9f88cee0"]}',1798703771000);
INSERT INTO "workflow_input" VALUES('aud_0663e95bb077aaefa43a979054','{"namedArgs":{},"positionalArgs":["audit","aud_0663e95bb077aaefa43a979054"]}',1798703777000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('aud_0663e95b4fdf8ff2175e63aeb9','"done"',NULL,1798703770000);
INSERT INTO "workflow_output" VALUES('ver_0663e95b54dd862b3e9f88cee0','"done"',NULL,1798703771000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('aud_0663e95b4fdf8ff2175e63aeb9','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'proc_0663e95b338a29b74b309eb28b',1798703770000,1798703770000,'1',NULL,NULL,NULL,1,'small',NULL,NULL,NULL,1798703770000,NULL,0,'lending',NULL,NULL,NULL,'portable_json',NULL,0,0,1798703770000,'null',NULL,NULL,0,'evenhand','78835e6f-ebb2-4630-9d9f-89f0a3a285a1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ver_0663e95b54dd862b3e9f88cee0','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'proc_0663e95b338a29b74b309eb28b',1798703771000,1798703771000,'1',NULL,NULL,NULL,1,'small',NULL,NULL,NULL,1798703771000,NULL,0,'lending',NULL,NULL,NULL,'portable_json',NULL,0,0,1798703771000,'null',NULL,NULL,0,'evenhand','805f059c-ce44-420c-8bd6-0d83483c2191',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('aud_0663e95bb077aaefa43a979054','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798703777000,1798703777000,'1',NULL,NULL,NULL,0,'small',NULL,NULL,NULL,NULL,NULL,0,'lending',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'evenhand','5acb7a18-2d3a-451d-ad20-84d4d3316d09',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_batches ON batches (project, id);
CREATE INDEX ix_batches_dated ON batches (project, model, stream, kind, dated_by, id);
CREATE INDEX ix_batches_model ON batches (project, model, id);
CREATE INDEX ix_batches_retention ON batches (erased_at, id);
CREATE INDEX ix_batches_sha256 ON batches (project, sha256, id);
CREATE INDEX ix_batches_window ON batches (project, model, stream, kind, id);
CREATE INDEX ix_idempotency_keys_age ON idempotency_keys (created_at);
CREATE INDEX ix_keys ON keys (project, id);
CREATE UNIQUE INDEX ux_keys_secret ON keys (secret_sha256);
CREATE INDEX ix_log_entries ON log_entries (project, id);
CREATE INDEX ix_log_entries_actor ON log_entries (project, actor, id);
CREATE INDEX ix_log_entries_resource ON log_entries (project, resource, id);
CREATE INDEX ix_specs ON specs (project, id);
CREATE INDEX ix_specs_sha256 ON specs (project, sha256, id);
CREATE UNIQUE INDEX ux_specs_unnamed ON specs (project, unnamed_sha256);
CREATE UNIQUE INDEX ux_specs_version ON specs (project, name, version);
CREATE INDEX ix_webhooks ON webhooks (project, id);
CREATE INDEX ix_audits ON audits (project, id);
CREATE INDEX ix_audits_backfill ON audits (backfill_id);
CREATE INDEX ix_audits_model ON audits (project, model, id);
CREATE INDEX ix_audits_model_version ON audits (project, model_version, id);
CREATE INDEX ix_audits_monitor_id ON audits (project, monitor_id, id);
CREATE INDEX ix_audits_spec_id ON audits (project, spec_id, id);
CREATE INDEX ix_audits_spec_name ON audits (project, spec_name, id);
CREATE INDEX ix_audits_status ON audits (status, project, id);
CREATE INDEX ix_audits_stream ON audits (project, stream, id);
CREATE INDEX ix_audits_verdict ON audits (project, verdict, id);
CREATE INDEX ix_batch_times_span ON batch_times (project, model, column_key, has_offset, span);
CREATE INDEX ix_batch_times_window ON batch_times (project, model, column_key, has_offset, latest, earliest);
CREATE INDEX ix_deliveries ON deliveries (project, id);
CREATE INDEX ix_deliveries_status ON deliveries (status, project, id);
CREATE INDEX ix_deliveries_webhook_id ON deliveries (project, webhook_id, id);
CREATE INDEX ix_monitors ON monitors (project, id);
CREATE INDEX ix_monitors_due ON monitors (next_tick);
CREATE INDEX ix_verifications_status ON verifications (status, project, id);
CREATE TRIGGER log_entries_no_update BEFORE update ON log_entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_entries_no_delete BEFORE delete ON log_entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE INDEX ix_latest_audits_model ON latest_audits (project, model);
CREATE INDEX ix_batches_table ON batches (project, "table", id);
CREATE INDEX ix_posts ON posts (project, destination, id, arrived, rows, bytes);
CREATE INDEX ix_halves ON halves (met, arrived);
CREATE INDEX ix_monitor_points_counted ON monitor_points (monitor_id, counted_at);
CREATE INDEX ix_reviews_audit ON reviews (audit_id, id);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('posts',1);
COMMIT;
