-- server
SELECT CONCAT(VERSION(), ' (', @@version_comment, ')');

-- user
SELECT CURRENT_USER();

-- TLS
SHOW SESSION STATUS LIKE 'Ssl_version';

-- current database
SELECT DATABASE(), CASE WHEN DATABASE() IS NULL THEN 'name each table as database.table' END AS warning;

-- tables and views that it can see there
SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE();

-- tables there that are not InnoDB's
SELECT COUNT(*), CASE WHEN COUNT(*) > 0 THEN 'they have no snapshot, and cannot be published to' END AS warning
FROM information_schema.tables WHERE table_schema = DATABASE() AND engine <> 'InnoDB';

-- sql_mode of other clients
SELECT @@GLOBAL.sql_mode,
  CASE WHEN @@GLOBAL.sql_mode REGEXP 'NO_BACKSLASH_ESCAPES|ANSI_QUOTES|PIPES_AS_CONCAT|HIGH_NOT|PAD_CHAR|EMPTY_STRING'
    THEN 'run SET sql_mode = '''' before a pasted query' END AS warning;

-- read-only, so that it cannot publish
SELECT @@read_only;

-- innodb_buffer_pool_size
SELECT @@innodb_buffer_pool_size;
