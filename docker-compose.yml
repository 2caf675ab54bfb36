# A Postgres for trying insitu and for its tests:
#   docker compose up -d
#   export INSITU_TEST_POSTGRES_URL=postgresql://postgres:postgres@127.0.0.1:5432/postgres
services:
  clickhouse:  # for trying insitu: clickhouse://default:clickhouse@127.0.0.1:8123. The tests embed theirs
    image: clickhouse/clickhouse-server:latest
    profiles: [clickhouse]
    environment:
      CLICKHOUSE_PASSWORD: clickhouse
    ports:
      - "127.0.0.1:8123:8123"
  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: postgres
    ports:
      - "127.0.0.1:5432:5432"
    shm_size: 1gb  # parallel hash joins need more than the default
    healthcheck:
      test: ["CMD", "pg_isready", "-U", "postgres"]
      interval: 2s
      retries: 15
  mysql:  # mysql://root:mysql@127.0.0.1:3306/shop
    image: mysql:9
    environment: {MYSQL_ROOT_PASSWORD: mysql, MYSQL_DATABASE: shop}
    ports: ["127.0.0.1:3306:3306"]
  mariadb:  # mariadb://root:mariadb@127.0.0.1:3307/shop
    image: mariadb:10.11
    environment: {MARIADB_ROOT_PASSWORD: mariadb, MARIADB_DATABASE: shop}
    ports: ["127.0.0.1:3307:3306"]
  trino:  # export INSITU_TEST_TRINO_URL=trino://test@127.0.0.1:8080
    image: trinodb/trino:434
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./dialects/trino/iceberg.properties:/etc/trino/catalog/iceberg.properties:ro"]
