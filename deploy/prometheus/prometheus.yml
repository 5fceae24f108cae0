global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # One target is enough: the figures come from the run store, and cover every worker.
  - job_name: sourcebook
    authorization:
      credentials_file: /run/secrets/token
    static_configs:
      - targets: ["api:8000"]
