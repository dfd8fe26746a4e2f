"""Read-only access to the tables and constraints of SQLite, DuckDB and PostgreSQL databases."""
