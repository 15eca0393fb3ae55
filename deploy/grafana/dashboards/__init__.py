"""The Grafana dashboards, as code. `make dashboards` writes their JSON into the Helm chart."""
