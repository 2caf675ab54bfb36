name: orders
table: raw.orders
key: order_id
thresholds: {warning: 1, error: 1%}
columns:
  order_id: [not_null, unique]
  status:
    - in: [new, paid, shipped]
  sku:
    - matches: '^[A-Z]{3}-\d+$'
  amount:
    - between: [0, 10000]
  customer_id:
    - references: customers.id
checks:
  - row_count: {min: 1}
  - {name: ships_after_order, expect: shipped_at >= ordered_at, where: "status = 'shipped'"}
