name: flights
table: flights
key: [year, month, day, carrier, flight]
columns:
  dep_time: [not_null]
  dep_delay:
    - between: [-30, 300]
  tailnum:
    - references: planes.tailnum
checks:
  - {name: one_flight_a_day, unique: [year, month, day, carrier, flight]}
