-- Grafana's login. Postgres's image runs this through psql, once, when it creates its data folder.
-- `hoopcast migrate` then lets hoopcast_reader read the dashboards' views.
\getenv password GRAFANA_POSTGRES_PASSWORD
SET log_min_error_statement = panic;  -- or a failure would log the password

CREATE ROLE hoopcast_reader;
CREATE ROLE grafana LOGIN PASSWORD :'password' IN ROLE hoopcast_reader CONNECTION LIMIT 20;
ALTER ROLE grafana SET default_transaction_read_only = on;
ALTER ROLE grafana SET statement_timeout = '30s';
