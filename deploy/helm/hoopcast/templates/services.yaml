apiVersion: v1
kind: Service
metadata:
  name: {{ include "hoopcast.name" . }}-gateway
  labels:
    {{- include "hoopcast.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "hoopcast.componentSelector" (merge (dict "component" "gateway") .) | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
---
# Every pod, for the StatefulSets' names and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "hoopcast.name" . }}-pods
  labels:
    {{- include "hoopcast.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "hoopcast.selector" . | nindent 4 }}
  ports:
    - { name: metrics, port: 9400, targetPort: metrics }
