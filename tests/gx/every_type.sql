CREATE TABLE t (id integer, qty integer, cap integer, price decimal(9, 2), status text, day date, note text);
INSERT INTO t VALUES
  (0, 1, 1, 9.99, 'new', '2024-01-01', '{"a": [1]}'),
  (1, 2, NULL, 10.5, 'paid', '2024-01-03', '29/02/2024'),
  (2, 1, 1, 11, 'new', '2024-01-03', '30/02/2024'),
  (3, NULL, NULL, 900, 'lost', NULL, NULL),
  (4, 3, 5, 8, NULL, '2024-01-02', '[1,]'),
  (5, 7, 2, NULL, 'new', '2024-02-01', 'null')
