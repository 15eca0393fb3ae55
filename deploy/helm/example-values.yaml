image:
  repository: registry.example.com/hoopcast

kafka:
  brokers: [kafka.example.com:9093]
  username: hoopcast
  password: { secret: hoopcast, key: kafka-password }
  ca: { secret: hoopcast, key: kafka-ca.crt }

postgres:
  dsn: { secret: hoopcast, key: postgres-dsn }
  ca: { secret: hoopcast, key: postgres-ca.crt }
