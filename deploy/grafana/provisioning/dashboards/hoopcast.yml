apiVersion: 1

providers:
  - name: hoopcast
    folder: hoopcast
    type: file
    options:
      path: /var/lib/grafana/dashboards
