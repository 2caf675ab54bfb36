"""ClickHouse, through clickhouse-connect: a server over HTTP, or a folder that chDB opens in this process."""
