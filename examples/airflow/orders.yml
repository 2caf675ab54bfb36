name: orders
table: raw.orders
key: order_id
thresholds: {warning: 1, error: 20%}
columns:
  order_id: [not_null, unique]
  amount:
    - between: [0, 10000]
checks:
  - {row_count: {min: 1}, on_fail: fail}
