apiVersion: 1

datasources:
  - name: hoopcast metrics
    uid: hoopcast-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 5s # Prometheus's scrape interval

  - name: hoopcast games
    uid: hoopcast-postgres
    type: grafana-postgresql-datasource
    access: proxy
    url: postgres:5432
    user: grafana
    jsonData:
      database: hoopcast
      sslmode: disable # within compose's own network
      maxOpenConns: 10
      maxIdleConns: 10
    secureJsonData:
      password: $GRAFANA_POSTGRES_PASSWORD
