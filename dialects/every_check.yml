# One of each check in the catalogue. Each engine's golden.sql is what this compiles to.
name: every_check
table: t
key: id
columns:
  n:
    - not_null
    - "null"
    - unique
    - between: [0, 9]
    - greater_than: 0
    - at_least: {column: id}
    - less_than: 9
    - at_most: 9
    - equals: 1
    - not_equals: 1
    - references: other.id
    - null_rate: 0.1
    - min: [0, 9]
    - max: [0, 9]
    - all: [{at_least: 0}, {less_than: 9}]
    - any: ["null", {at_least: 0}]
    - increasing
    - {decreasing: {strictly: true}}
    - distinct_count: {min: 1}
    - distinct_rate: {min: 0.5}
    - not_null_rate: {min: 0.5}
    - distinct_values: {allowed: [1, 2], required: [1]}
    - mode: [1]
    - exists
    - type: integer
    - data_type: integer
    - same_as: {column: id}
    - differs_from: 9
  price:
    - sum: {min: 0}
    - mean: {min: 0}
    - median: {min: 0}
    - stdev: {max: 9}
    - quantiles: {at: [0.25, 0.75], ranges: [[0, 10], [0, 10]]}
    - no_outliers
    - kl_divergence: {partition: {bins: [0, 5, 10], weights: [0.5, 0.5]}, threshold: 1}
  x:
    - at_least: 0
    - z_score: 3
  s:
    - in: [a, b]
    - not_in: [c]
    - matches: '^\w+\.\d$'
    - not_matches: '\s'
    - like: 'a\_%'
    - not_like: "%z"
    - format: uuid
    - strftime: "%H:%M"
    - json
    - length: [1, 3]
    - {name: s_by_n, not_null: , segment_by: n}
  ts:
    - freshness: 1d
checks:
  - row_count: {min: 1}
  - complete: [n, s]
  - every_column: {column: id, not_null: }
  - unique: [n, s]
  - group_row_count: {group_by: n, max: 1}
  - expect: ts >= d
  - {when: n > 0, then: {not_null: price}}
  - {metric: "sum(price * n)", min: 0}
  - row_count_equal: other
  - reconcile: other
  - exceeds: [price, n]
  - all_equal: [id, n]
  - all_different: [id, n]
  - row_sum: {columns: [id, n], total: 2}
  - combination_in: {columns: [n, s], values: [[1, a], [1, null]]}
  - sql_in: {column: s, values: [a, {column: lower(s)}]}
  - sql_between: {column: n, min: 0, max: {column: id}}
  - sql_matches: {column: s, regex: "^a"}
  - sql_unique: [s]
  - sql_references: {column: n, to: other, key: id}
  - sql_type: {column: d, of: date}
  - sql_schema: {expected: {d: date}, allow_extra: true}
  - none: [n > 9]
  - not_blank: s
  - multiple_of: {column: price, step: 0.01}
  - min_length: {column: s, min: 1}
  - max_length: {column: s, max: 1}
  - mean_length: {column: s, max: 1}
  - no_overlaps: {start: n, end: id}
  - sequential: {column: d, unit: day}
  - group_metric: {of: not_null_rate, column: price, group_by: n, min: 0.5}
  - commonest: {column: n, values: [1]}
  - age: {column: ts, max: 24}
  - has_recent: {column: d, within: 2}
  - query_value: {query: "SELECT count(*) FROM {batch}", min: 1}
  - column_count: {min: 2}
  - schema: {expected: {id: integer}, allow_extra: true}
  - no_rows: SELECT id FROM {batch} WHERE n < 0
  - query_equals: {query: "SELECT id FROM {batch}", other: SELECT id FROM other}
