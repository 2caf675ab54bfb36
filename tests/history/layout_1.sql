-- A SQLite store in layout 1, as release 0.1 wrote it.
BEGIN TRANSACTION;
CREATE TABLE insitu_columns (
	run INTEGER NOT NULL,
	position INTEGER NOT NULL,
	name TEXT NOT NULL,
	type TEXT NOT NULL,
	PRIMARY KEY (run, position)
);
INSERT INTO "insitu_columns" VALUES(1,1,'day','DATE');
INSERT INTO "insitu_columns" VALUES(1,2,'load_day','INTEGER');
INSERT INTO "insitu_columns" VALUES(1,3,'shop','BIGINT');
INSERT INTO "insitu_columns" VALUES(2,1,'day','DATE');
INSERT INTO "insitu_columns" VALUES(2,2,'load_day','INTEGER');
INSERT INTO "insitu_columns" VALUES(2,3,'shop','BIGINT');
INSERT INTO "insitu_columns" VALUES(3,1,'day','DATE');
INSERT INTO "insitu_columns" VALUES(3,2,'load_day','INTEGER');
INSERT INTO "insitu_columns" VALUES(3,3,'shop','BIGINT');
CREATE TABLE insitu_layout (
	version INTEGER NOT NULL
);
INSERT INTO "insitu_layout" VALUES(1);
CREATE TABLE insitu_metrics (
	run INTEGER NOT NULL,
	step INTEGER NOT NULL,
	segment TEXT NOT NULL,
	metric TEXT NOT NULL,
	value DOUBLE NOT NULL,
	exact TEXT NOT NULL,
	PRIMARY KEY (run, step, segment, metric)
);
INSERT INTO "insitu_metrics" VALUES(1,1,'','row_count',10.0,'10');
INSERT INTO "insitu_metrics" VALUES(1,2,'','element_count',7.0,'7');
INSERT INTO "insitu_metrics" VALUES(1,2,'','missing_count',0.0,'0');
INSERT INTO "insitu_metrics" VALUES(1,2,'','unexpected_count',7.0,'7');
INSERT INTO "insitu_metrics" VALUES(1,2,'','unexpected_rate',1.0,'1.0');
INSERT INTO "insitu_metrics" VALUES(2,1,'','row_count',11.0,'11');
INSERT INTO "insitu_metrics" VALUES(2,2,'','element_count',8.0,'8');
INSERT INTO "insitu_metrics" VALUES(2,2,'','missing_count',0.0,'0');
INSERT INTO "insitu_metrics" VALUES(2,2,'','unexpected_count',8.0,'8');
INSERT INTO "insitu_metrics" VALUES(2,2,'','unexpected_rate',1.0,'1.0');
INSERT INTO "insitu_metrics" VALUES(3,1,'','row_count',12.0,'12');
INSERT INTO "insitu_metrics" VALUES(3,2,'','element_count',8.0,'8');
INSERT INTO "insitu_metrics" VALUES(3,2,'','missing_count',0.0,'0');
INSERT INTO "insitu_metrics" VALUES(3,2,'','unexpected_count',8.0,'8');
INSERT INTO "insitu_metrics" VALUES(3,2,'','unexpected_rate',1.0,'1.0');
CREATE TABLE insitu_results (
	run INTEGER NOT NULL,
	step INTEGER NOT NULL,
	name TEXT NOT NULL,
	kind TEXT NOT NULL,
	description TEXT NOT NULL,
	definition TEXT NOT NULL,
	status TEXT NOT NULL,
	severity TEXT NOT NULL,
	element_count BIGINT,
	missing_count BIGINT,
	unexpected_count BIGINT,
	metric TEXT,
	value DOUBLE,
	"query" TEXT,
	diagnostics TEXT,
	PRIMARY KEY (run, step)
);
INSERT INTO "insitu_results" VALUES(1,1,'row_count','row_count','the number of rows is within 20% of the median of the last 7 runs','0747a232c7ef6679','skipped','none',NULL,NULL,NULL,'row_count',10.0,NULL,NULL);
INSERT INTO "insitu_results" VALUES(1,2,'load_day.at_most','at_most','load_day is at most 1, and its unexpected_rate is at most 0 above the median of the last 7 runs','e510e1074c524193','passed','none',7,0,7,'unexpected_count',7.0,'SELECT "load_day" FROM "main"."t" WHERE "day" = ''2025-03-01'' AND "shop" < 2 AND "load_day" > 1',NULL);
INSERT INTO "insitu_results" VALUES(2,1,'row_count','row_count','the number of rows is within 20% of the median of the last 7 runs','0747a232c7ef6679','skipped','none',NULL,NULL,NULL,'row_count',11.0,NULL,NULL);
INSERT INTO "insitu_results" VALUES(2,2,'load_day.at_most','at_most','load_day is at most 1, and its unexpected_rate is at most 0 above the median of the last 7 runs','e510e1074c524193','passed','none',8,0,8,'unexpected_count',8.0,'SELECT "load_day" FROM "main"."t" WHERE "day" = ''2025-03-02'' AND "shop" < 2 AND "load_day" > 1',NULL);
INSERT INTO "insitu_results" VALUES(3,1,'row_count','row_count','the number of rows is within 20% of the median of the last 7 runs','0747a232c7ef6679','skipped','none',NULL,NULL,NULL,'row_count',12.0,NULL,NULL);
INSERT INTO "insitu_results" VALUES(3,2,'load_day.at_most','at_most','load_day is at most 1, and its unexpected_rate is at most 0 above the median of the last 7 runs','e510e1074c524193','passed','none',8,0,8,'unexpected_count',8.0,'SELECT "load_day" FROM "main"."t" WHERE "day" = ''2025-03-03'' AND "shop" < 2 AND "load_day" > 1',NULL);
CREATE TABLE insitu_runs (
	run INTEGER NOT NULL,
	run_id TEXT NOT NULL,
	suite TEXT NOT NULL,
	table_name TEXT NOT NULL,
	engine TEXT NOT NULL,
	filter TEXT,
	series TEXT NOT NULL,
	series_id TEXT NOT NULL,
	slice TEXT NOT NULL,
	as_of DATETIME NOT NULL,
	started DATETIME NOT NULL,
	seconds DOUBLE NOT NULL,
	row_count BIGINT,
	severity TEXT NOT NULL,
	passed INTEGER NOT NULL,
	failed INTEGER NOT NULL,
	unevaluated INTEGER NOT NULL,
	skipped INTEGER NOT NULL,
	aborted TEXT,
	PRIMARY KEY (run)
);
INSERT INTO "insitu_runs" VALUES(1,'run-1','s','t','duckdb','day = ''2025-03-01''','duckdb: t WHERE "day" = ?','90e11216c58eacd3','2025-03-01','2025-03-02 00:00:00.000000','2027-01-02 09:23:26.944362',3.5991218999697593972e-02,10,'none',1,0,0,1,NULL);
INSERT INTO "insitu_runs" VALUES(2,'run-2','s','t','duckdb','day = ''2025-03-02''','duckdb: t WHERE "day" = ?','90e11216c58eacd3','2025-03-02','2025-03-03 00:00:00.000000','2027-01-02 09:23:27.055058',2.13753980001456511672e-02,11,'none',1,0,0,1,NULL);
INSERT INTO "insitu_runs" VALUES(3,'run-3','s','t','duckdb','day = ''2025-03-03''','duckdb: t WHERE "day" = ?','90e11216c58eacd3','2025-03-03','2025-03-04 00:00:00.000000','2027-01-02 09:23:27.133066',2.09479800000735849607e-02,12,'none',1,0,0,1,NULL);
CREATE INDEX insitu_runs_by_id ON insitu_runs (run_id);
CREATE INDEX insitu_runs_in_order ON insitu_runs (series_id, slice, as_of);
COMMIT;
