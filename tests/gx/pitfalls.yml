# Faults that validation tools are known for, each with its right answer. test_pitfalls.py runs them.

index-query-compound-unique:
  why: "The query for a duplicated two-column key must run and return each offending row once."
  table: "seats"
  setup:
    - "CREATE TABLE seats (id integer, hall text, seat integer)"
    - "INSERT INTO seats VALUES (1,'A',1),(2,'A',2),(3,'A',1),(4,'B',1),(5,'B',2)"
  checks:
    - type: expect_compound_columns_to_be_unique
      kwargs: {"column_list": ["hall", "seat"]}
      success: false
      result: {"element_count": 5, "unexpected_count": 2}
      failing_keys: [1, 3]

index-query-row-condition:
  why: "The failing-rows query must keep the row_condition, or it returns rows that were never checked."
  table: "parcels"
  setup:
    - "CREATE TABLE parcels (id integer, mode text, kg integer)"
    - "INSERT INTO parcels VALUES (1,'air',5),(2,'air',80),(3,'sea',900),(4,'sea',20),(5,NULL,700)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "kg", "min_value": 0, "max_value": 30, "row_condition": "col(\"mode\")==\"air\"", "condition_parser": "great_expectations"}
      success: false
      result: {"element_count": 2, "unexpected_count": 1, "missing_count": 0}
      failing_keys: [2]

index-query-percent-and-colon-literals:
  why: "Values that look like driver placeholders must reach the failing-rows query unchanged."
  table: "promos"
  setup:
    - "CREATE TABLE promos (id integer, label text)"
    - "INSERT INTO promos VALUES (1,'10%'),(2,':vip'),(3,'%(x)s'),(4,'why?'),(5,'$1'),(6,'10%%'),(7,'none')"
  checks:
    - type: expect_column_values_to_be_in_set
      kwargs: {"column": "label", "value_set": ["10%", ":vip", "%(x)s", "why?", "$1"]}
      success: false
      result: {"element_count": 7, "unexpected_count": 2, "missing_count": 0}
      failing_keys: [6, 7]

more-than-200-failures:
  why: "Sample lists may be capped, but the count and the failing-rows query must cover all 230 bad rows."
  table: "ticks"
  setup:
    - "CREATE TABLE ticks (id integer, v integer)"
    - "INSERT INTO ticks SELECT g, g FROM generate_series(1,250) AS s(g)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "v", "min_value": 1, "max_value": 20}
      success: false
      result: {"element_count": 250, "unexpected_count": 230, "missing_count": 0}
      failing_range: [21, 251]

quoted-schema-and-table:
  why: "A schema and table with capitals and spaces must be reachable when the user quotes them."
  table: "\"Field Ops\".\"Site Visits\""
  setup:
    - "CREATE SCHEMA \"Field Ops\""
    - "CREATE TABLE \"Field Ops\".\"Site Visits\" (id integer, \"Crew Size\" integer)"
    - "INSERT INTO \"Field Ops\".\"Site Visits\" VALUES (1,2),(2,0),(3,NULL)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "Crew Size", "min_value": 1}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]

column-typed-in-other-case:
  why: "A suite written with upper-case column names must still find the one lower-case column they can mean."
  table: "kilns"
  setup:
    - "CREATE TABLE kilns (id integer, temp_c integer)"
    - "INSERT INTO kilns VALUES (1,900),(2,900),(3,NULL)"
  checks:
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "TEMP_C"}
      success: false
      result: {"element_count": 3, "unexpected_count": 1}
      failing_keys: [3]
    - type: expect_column_values_to_be_unique
      kwargs: {"column": "TEMP_C"}
      success: false
      result: {"element_count": 3, "unexpected_count": 2, "missing_count": 1}
      failing_keys: [1, 2]
    - type: expect_column_max_to_be_between
      kwargs: {"column": "TEMP_C", "max_value": 1000}
      success: true
      result: {"observed_value": 900}

columns-differ-only-by-case:
  why: "When two columns differ only by case, the exact spelling must win over a case-insensitive match."
  table: "twins"
  setup:
    postgres:
      - "CREATE TABLE twins (id integer, ref text, \"Ref\" text)"
      - "INSERT INTO twins VALUES (1,'a',NULL),(2,NULL,'b'),(3,'c',NULL)"
  checks:
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "Ref"}
      success: false
      result: {"element_count": 3, "unexpected_count": 2}
      failing_keys: [1, 3]
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "ref"}
      success: false
      result: {"element_count": 3, "unexpected_count": 1}
      failing_keys: [2]

column-with-space-and-quotes:
  why: "Spreadsheet-style headers carry spaces, apostrophes and double quotes."
  table: "pipes"
  setup:
    - "CREATE TABLE pipes (id integer, \"fitter's note\" text, \"bore 2\"\" max\" integer)"
    - "INSERT INTO pipes VALUES (1,'ok',2),(2,'tbd',3),(3,NULL,1)"
  checks:
    - type: expect_column_values_to_not_be_in_set
      kwargs: {"column": "fitter's note", "value_set": ["tbd"]}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]
    - type: expect_column_values_to_be_between
      kwargs: {"column": "bore 2\" max", "max_value": 2}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 0}
      failing_keys: [2]

percent-and-colon-in-column:
  why: "Percent signs, colons and brackets in column names collide with driver placeholder syntax."
  table: "yields"
  setup:
    - "CREATE TABLE yields (id integer, \"loss (%)\" integer, \"src:tag\" text)"
    - "INSERT INTO yields VALUES (1,3,'a'),(2,140,'b'),(3,7,NULL)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "loss (%)", "min_value": 0, "max_value": 100}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 0}
      failing_keys: [2]
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "src:tag"}
      success: false
      result: {"element_count": 3, "unexpected_count": 1}
      failing_keys: [3]

one-side-null-in-multi-column-check:
  why: "A row that ignore_row_if keeps but whose comparison is NULL has not met the rule and must not pass silently."
  table: "splits"
  setup:
    - "CREATE TABLE splits (id integer, hi integer, lo integer)"
    - "INSERT INTO splits VALUES (1,7,3),(2,NULL,3),(3,7,NULL),(4,NULL,NULL),(5,2,9)"
  checks:
    - type: expect_column_pair_values_a_to_be_greater_than_b
      kwargs: {"column_A": "hi", "column_B": "lo", "ignore_row_if": "both_values_are_missing"}
      success: false
      result: {"unexpected_count": 3}
      failing_keys: [2, 3, 5]
    - type: expect_multicolumn_sum_to_equal
      kwargs: {"column_list": ["hi", "lo"], "sum_total": 10, "ignore_row_if": "all_values_are_missing"}
      success: false
      result: {"unexpected_count": 3}
      failing_keys: [2, 3, 5]

null-inside-value-set:
  why: "A null in the set makes a naive NOT IN unknown for every row, so bad values pass."
  table: "doors"
  setup:
    - "CREATE TABLE doors (id integer, state text)"
    - "INSERT INTO doors VALUES (1,'open'),(2,'ajar'),(3,NULL),(4,'shut')"
  checks:
    - type: expect_column_values_to_be_in_set
      kwargs: {"column": "state", "value_set": ["open", "shut", null]}
      success: false
      result: {"element_count": 4, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]
    - type: expect_column_values_to_not_be_in_set
      kwargs: {"column": "state", "value_set": ["ajar", null]}
      success: false
      result: {"element_count": 4, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]
    - type: expect_column_distinct_values_to_be_in_set
      kwargs: {"column": "state", "value_set": ["open", "shut", null]}
      success: false

float-nan-and-infinity:
  why: "NaN and both infinities lie outside a finite two-sided range, and none of them is SQL NULL."
  table: "probes"
  setup:
    - "CREATE TABLE probes (id integer, x double precision)"
    - "INSERT INTO probes VALUES (1,0.5),(2,CAST('NaN' AS double precision)),(3,CAST('Infinity' AS double precision)),(4,CAST('-Infinity' AS double precision)),(5,NULL)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "x", "min_value": 0, "max_value": 1}
      success: false
      result: {"element_count": 5, "unexpected_count": 3, "missing_count": 1}
      failing_keys: [2, 3, 4]
    - type: expect_column_mean_to_be_between
      kwargs: {"column": "x", "min_value": 0, "max_value": 1}
      success: false

empty-table:
  why: "With no rows, row checks pass and value aggregates fail with no observed value, and nothing divides by zero."
  table: "inbox"
  setup:
    - "CREATE TABLE inbox (id integer, n integer)"
  checks:
    - type: expect_column_values_to_be_unique
      kwargs: {"column": "n"}
      success: true
      result: {"element_count": 0, "unexpected_count": 0}
      failing_keys: []
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "n", "mostly": 0.9}
      success: true
      result: {"element_count": 0, "unexpected_count": 0}
      failing_keys: []
    - type: expect_column_mean_to_be_between
      kwargs: {"column": "n", "min_value": 0, "max_value": 9}
      success: false
      result: {"observed_value": null}
    - type: expect_table_row_count_to_equal
      kwargs: {"value": 0}
      success: true
      result: {"observed_value": 0}

all-null-column:
  why: "An all-NULL column passes value checks, fails not-null and has no maximum."
  table: "drafts"
  setup:
    - "CREATE TABLE drafts (id integer, score integer)"
    - "INSERT INTO drafts VALUES (1,NULL),(2,NULL),(3,NULL)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "score", "min_value": 0, "mostly": 0.5}
      success: true
      result: {"element_count": 3, "unexpected_count": 0, "missing_count": 3}
      failing_keys: []
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "score"}
      success: false
      result: {"element_count": 3, "unexpected_count": 3}
      failing_keys: [1, 2, 3]
    - type: expect_column_max_to_be_between
      kwargs: {"column": "score", "max_value": 5}
      success: false
      result: {"observed_value": null}

mostly-exact-boundary:
  why: "Exactly 93 good of 100 non-null rows meets mostly 0.93, though 1 - 7/100 in floats falls just short, and NULLs stay out of the denominator."
  table: "bolts"
  setup:
    - "CREATE TABLE bolts (id integer, mm integer)"
    - "INSERT INTO bolts SELECT g, CASE WHEN g<=7 THEN 99 WHEN g<=100 THEN 8 END FROM generate_series(1,120) AS s(g)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "mm", "max_value": 10, "mostly": 0.93}
      success: true
      result: {"element_count": 120, "unexpected_count": 7, "missing_count": 20}
      failing_keys: [1, 2, 3, 4, 5, 6, 7]
    - type: expect_column_values_to_be_between
      kwargs: {"column": "mm", "max_value": 10, "mostly": 0.931}
      success: false
      result: {"element_count": 120, "unexpected_count": 7, "missing_count": 20}
      failing_keys: [1, 2, 3, 4, 5, 6, 7]
    - type: expect_column_values_to_be_between
      kwargs: {"column": "mm", "max_value": 10, "mostly": 0}
      success: true
      result: {"element_count": 120, "unexpected_count": 7, "missing_count": 20}
      failing_keys: [1, 2, 3, 4, 5, 6, 7]

decimal-beyond-float-precision:
  why: "A decimal just over the limit must fail even though it rounds to the limit as a float."
  table: "ledger"
  setup:
    - "CREATE TABLE ledger (id integer, amt decimal(30,20))"
    - "INSERT INTO ledger VALUES (1,0.1),(2,1.00000000000000000001),(3,1)"
  checks:
    - type: expect_column_values_to_be_between
      kwargs: {"column": "amt", "min_value": 0.1, "max_value": 1}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 0}
      failing_keys: [2]
    - type: expect_column_max_to_be_between
      kwargs: {"column": "amt", "max_value": 1}
      success: false

integer-overflow-in-sums:
  why: "Sums down a column and across a row must be widened before they outgrow the column type."
  table: "counters"
  setup:
    - "CREATE TABLE counters (id integer, big bigint, a integer, b integer)"
    - "INSERT INTO counters VALUES (1,9000000000000000000,2000000000,2000000000),(2,9000000000000000000,4,6)"
  checks:
    - type: expect_column_sum_to_be_between
      kwargs: {"column": "big", "min_value": 0}
      success: true
      result: {"observed_value": 18000000000000000000}
    - type: expect_multicolumn_sum_to_equal
      kwargs: {"column_list": ["a", "b"], "sum_total": 10}
      success: false
      result: {"element_count": 2, "unexpected_count": 1}
      failing_keys: [1]

date-column-vs-timestamp-bound:
  why: "A freshness rule gives a midnight timestamp as text while the column is a plain date."
  table: "loads"
  setup:
    - "CREATE TABLE loads (id integer, day date)"
    - "INSERT INTO loads VALUES (1,'2025-03-08'),(2,'2025-03-10'),(3,NULL)"
  checks:
    - type: expect_column_max_to_be_between
      kwargs: {"column": "day", "min_value": "2025-03-10T00:00:00"}
      success: true
    - type: expect_column_values_to_be_between
      kwargs: {"column": "day", "min_value": "2025-03-09T00:00:00"}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [1]

date-like-strings-in-text-column:
  why: "Set members must follow the column type, so text that merely looks like a date stays text."
  table: "releases"
  setup:
    - "CREATE TABLE releases (id integer, tag text)"
    - "INSERT INTO releases VALUES (1,'3-12'),(2,'2025-04-01'),(3,'nightly')"
  checks:
    - type: expect_column_distinct_values_to_be_in_set
      kwargs: {"column": "tag", "value_set": ["3-12", "2025-04-01", "nightly"]}
      success: true
    - type: expect_column_values_to_be_in_set
      kwargs: {"column": "tag", "value_set": ["3-12", "2025-04-01"]}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 0}
      failing_keys: [3]

regex-is-a-substring-search:
  why: "An unanchored pattern matches anywhere, while Snowflake's REGEXP and DuckDB's tilde match only the whole value."
  table: "hosts"
  setup:
    - "CREATE TABLE hosts (id integer, name text)"
    - "INSERT INTO hosts VALUES (1,'tmp-01'),(2,'web-tmp-2'),(3,'db'),(4,NULL)"
  checks:
    - type: expect_column_values_to_match_regex
      kwargs: {"column": "name", "regex": "tmp"}
      success: false
      result: {"element_count": 4, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [3]
    - type: expect_column_values_to_not_match_regex
      kwargs: {"column": "name", "regex": "^tmp"}
      success: false
      result: {"element_count": 4, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [1]

like-with-escape-character:
  why: "Matching a literal underscore or percent sign needs an explicit escape because engines disagree on the default."
  table: "flags"
  setup:
    - "CREATE TABLE flags (id integer, k text)"
    - "INSERT INTO flags VALUES (1,'ab_5%'),(2,'abx5%'),(3,'ab_55')"
  checks:
    - type: expect_column_values_to_match_like_pattern
      kwargs: {"column": "k", "like_pattern": "ab#_%#%", "escape": "#"}
      success: false
      result: {"element_count": 3, "unexpected_count": 2, "missing_count": 0}
      failing_keys: [2, 3]

row-condition-or-of-two-values:
  why: "Both branches of an OR filter must apply, with brackets that keep it apart from the check itself."
  table: "jobs"
  setup:
    - "CREATE TABLE jobs (id integer, state text, secs integer)"
    - "INSERT INTO jobs VALUES (1,'done',NULL),(2,'failed',NULL),(3,'queued',NULL),(4,'done',9)"
  checks:
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "secs", "row_condition": {"type": "or", "conditions": [{"type": "comparison", "column": {"name": "state"}, "operator": "==", "parameter": "done"}, {"type": "comparison", "column": {"name": "state"}, "operator": "==", "parameter": "failed"}]}}
      success: false
      result: {"element_count": 3, "unexpected_count": 2}
      failing_keys: [1, 2]

compound-unique-with-null-part:
  why: "Keys that repeat with one NULL part are duplicates under all_values_are_missing and are skipped under any_value_is_missing."
  table: "bins"
  setup:
    - "CREATE TABLE bins (id integer, aisle text, shelf integer)"
    - "INSERT INTO bins VALUES (1,'a',NULL),(2,'a',NULL),(3,NULL,NULL),(4,NULL,NULL),(5,'a',1),(6,'b',NULL)"
  checks:
    - type: expect_compound_columns_to_be_unique
      kwargs: {"column_list": ["aisle", "shelf"], "ignore_row_if": "all_values_are_missing"}
      success: false
      result: {"unexpected_count": 2}
      failing_keys: [1, 2]
    - type: expect_compound_columns_to_be_unique
      kwargs: {"column_list": ["aisle", "shelf"], "ignore_row_if": "any_value_is_missing"}
      success: true
      result: {"unexpected_count": 0}
      failing_keys: []

uuid-and-boolean-columns:
  why: "JSON suites can only give UUIDs as text, and failing UUID and boolean values must come back serialisable."
  table: "tokens"
  setup:
    - "CREATE TABLE tokens (id integer, u uuid, live boolean)"
    - "INSERT INTO tokens VALUES (1,'00000000-0000-4000-8000-00000000000a',true),(2,'00000000-0000-4000-8000-00000000000b',false),(3,NULL,NULL)"
  checks:
    - type: expect_column_values_to_be_in_set
      kwargs: {"column": "u", "value_set": ["00000000-0000-4000-8000-00000000000a"]}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]
    - type: expect_column_values_to_be_in_set
      kwargs: {"column": "live", "value_set": [true]}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]

enum-set-with-unknown-label:
  why: "An allowed value that is not a label of the enum type is harmless and must not raise a cast error."
  table: "plans"
  setup:
    - "CREATE TYPE tier AS ENUM ('free','plus','gone')"
    - "CREATE TABLE plans (id integer, lvl tier)"
    - "INSERT INTO plans VALUES (1,'free'),(2,'gone'),(3,'plus')"
  checks:
    - type: expect_column_values_to_be_in_set
      kwargs: {"column": "lvl", "value_set": ["free", "plus", "future"]}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 0}
      failing_keys: [2]

declared-type-checks:
  why: "Type checks must read the declared type, including columns with a length or scale, and tell integer widths apart."
  table: "parts"
  setup:
    - "CREATE TABLE parts (id integer, code varchar(12), price numeric(9,2), qty bigint)"
    - "INSERT INTO parts VALUES (1,'p',1.5,3)"
  checks:
    - type: expect_column_values_to_be_in_type_list
      kwargs: {"column": "code", "type_list": ["VARCHAR", "VARCHAR(12)"]}
      success: true
    - type: expect_column_values_to_be_in_type_list
      kwargs: {"column": "price", "type_list": ["NUMERIC", "DECIMAL", "NUMERIC(9, 2)"]}
      success: true
    - type: expect_column_values_to_be_of_type
      kwargs: {"column": "qty", "type_": "INTEGER"}
      success: false

materialized-view:
  why: "Postgres leaves materialized views out of information_schema, so column lookup must not rely on it (DuckDB uses a plain view)."
  table: "rain"
  setup:
    postgres:
      - "CREATE TABLE raw_rain (id integer, mm integer)"
      - "INSERT INTO raw_rain VALUES (1,4),(2,-2),(3,NULL)"
      - "CREATE MATERIALIZED VIEW rain AS SELECT * FROM raw_rain"
    duckdb:
      - "CREATE TABLE raw_rain (id integer, mm integer)"
      - "INSERT INTO raw_rain VALUES (1,4),(2,-2),(3,NULL)"
      - "CREATE VIEW rain AS SELECT * FROM raw_rain"
  checks:
    - type: expect_column_values_to_be_of_type
      kwargs: {"column": "mm", "type_": "INTEGER"}
      success: true
    - type: expect_column_values_to_be_between
      kwargs: {"column": "mm", "min_value": 0}
      success: false
      result: {"element_count": 3, "unexpected_count": 1, "missing_count": 1}
      failing_keys: [2]

broken-checks-do-not-poison-others:
  why: "A missing column and an invalid regex must each give their own error while the healthy checks around them still report."
  table: "crates"
  setup:
    - "CREATE TABLE crates (id integer, lot text, kg integer)"
    - "INSERT INTO crates VALUES (1,'x',5),(2,NULL,50)"
  checks:
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "lot"}
      success: false
      result: {"element_count": 2, "unexpected_count": 1}
      failing_keys: [2]
    - type: expect_column_values_to_not_be_null
      kwargs: {"column": "wieght"}
      error: "wieght"
    - type: expect_column_values_to_match_regex
      kwargs: {"column": "lot", "regex": "(unclosed"}
      error: "unclosed"
    - type: expect_column_max_to_be_between
      kwargs: {"column": "kg", "max_value": 60}
      success: true
      result: {"observed_value": 50}

custom-sql-with-awkward-text:
  why: "User SQL must be passed through untouched when it holds the letters of JOIN, a percent sign or a colon."
  table: "attendees"
  setup:
    - "CREATE TABLE attendees (id integer, joined_at time, note text)"
    - "INSERT INTO attendees VALUES (1,'10:00:00','late :x'),(2,'11:00:00','was late :x'),(3,'11:00:00','fine')"
  checks:
    - type: unexpected_rows_expectation
      kwargs: {"unexpected_rows_query": "SELECT * FROM {batch} WHERE joined_at > CAST('10:30:00' AS time) AND note LIKE '%late :x%'"}
      success: false
      result: {"observed_value": 1}

failing-values-of-non-json-types:
  why: "Failing decimal, date, interval and binary values must end up in a result that plain JSON can carry, as XCom needs."
  table: "oddments"
  setup:
    - "CREATE TABLE oddments (id integer, amt decimal(6,2), day date, span interval, raw bytea)"
    - "INSERT INTO oddments VALUES (1,1.25,'2025-02-03',INTERVAL '90 minutes',CAST('ab' AS bytea)),(2,NULL,NULL,NULL,NULL)"
  checks:
    - type: expect_column_values_to_be_null
      kwargs: {"column": "amt"}
      success: false
      result: {"element_count": 2, "unexpected_count": 1}
      failing_keys: [1]
    - type: expect_column_values_to_be_null
      kwargs: {"column": "day"}
      success: false
      result: {"element_count": 2, "unexpected_count": 1}
      failing_keys: [1]
    - type: expect_column_values_to_be_null
      kwargs: {"column": "span"}
      success: false
      result: {"element_count": 2, "unexpected_count": 1}
      failing_keys: [1]
    - type: expect_column_values_to_be_null
      kwargs: {"column": "raw"}
      success: false
      result: {"element_count": 2, "unexpected_count": 1}
      failing_keys: [1]
