CREATE SCHEMA raw;

CREATE TABLE customers AS SELECT id FROM range(1, 5001) AS t (id);

CREATE TABLE raw.orders AS
SELECT
  CASE WHEN n % 40000 = 0 THEN n - 1 ELSE n END AS order_id,
  CASE WHEN n % 7919 = 0 THEN 9999 ELSE n % 5000 + 1 END AS customer_id,
  CASE WHEN n % 61 = 0 THEN 'lost' ELSE ['new', 'paid', 'shipped'][n % 3 + 1] END AS status,
  'SKU-' || n % 997 AS sku,
  CAST(CASE WHEN n % 2003 = 0 THEN -1 ELSE 1 END * (n * 37 % 50000 + 100) / 100 AS DECIMAL(10, 2)) AS amount,
  TIMESTAMP '2025-01-01' + to_minutes(n) AS ordered_at,
  TIMESTAMP '2025-01-02' + to_minutes(n) AS shipped_at
FROM range(1, 100001) AS t (n);
