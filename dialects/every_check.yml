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
  price:
    - sum: {min: 0}
    - mean: {min: 0}
  x:
    - at_least: 0
  s:
    - in: [a, b]
    - not_in: [c]
    - matches: '^\w+\.\d$'
    - length: [1, 3]
    - {name: s_by_n, not_null: , segment_by: n}
  ts:
    - freshness: 1d
checks:
  - row_count: {min: 1}
  - complete: [n, s]
  - unique: [n, s]
  - group_row_count: {group_by: n, max: 1}
  - expect: ts >= d
  - {when: n > 0, then: {not_null: price}}
  - {metric: "sum(price * n)", min: 0}
  - row_count_equal: other
  - reconcile: other
