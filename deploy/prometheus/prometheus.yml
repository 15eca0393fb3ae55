global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: hoopcast
    static_configs:
      - { targets: ["ingest:9400"], labels: { service: ingest } }
      - { targets: ["snapshot-state:9400"], labels: { service: snapshot-state } }
      - { targets: ["predictor:9400"], labels: { service: predictor } }
      - { targets: ["evaluator:9400"], labels: { service: evaluator } }
      - { targets: ["gateway:9400"], labels: { service: gateway } }
