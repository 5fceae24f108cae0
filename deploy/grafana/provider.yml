apiVersion: 1
providers:
  - name: Sourcebook
    type: file
    options:
      path: /etc/grafana/dashboards
