{{- range $component, $values := .Values.services }}
{{- $service := merge (dict "component" $component) $ }}
{{- $name := printf "%s-%s" (include "hoopcast.name" $) $component }}
{{- $processor := has $component (list "snapshot-state" "predictor" "evaluator") }}
{{- if and $processor (gt (int $values.replicas) (int $.Values.topics.partitions)) }}
{{- fail (printf "services.%s.replicas is %v, but topics.partitions is %v: each replica needs a partition" $component $values.replicas $.Values.topics.partitions) }}
{{- end }}
---
apiVersion: apps/v1
{{- /* A StatefulSet's pod keeps its name, and so its partitions, through a restart. */}}
kind: {{ $processor | ternary "StatefulSet" "Deployment" }}
metadata:
  name: {{ $name }}
  labels:
    {{- include "hoopcast.labels" $ | nindent 4 }}
spec:
  replicas: {{ $values.replicas }}
  {{- if $processor }}
  serviceName: {{ include "hoopcast.name" $ }}-pods
  podManagementPolicy: Parallel
  {{- else }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  {{- end }}
  selector:
    matchLabels:
      {{- include "hoopcast.componentSelector" $service | nindent 6 }}
  template:
    metadata:
      {{- include "hoopcast.podMetadata" $service | nindent 6 }}
    spec:
      {{- include "hoopcast.pod" $service | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "hoopcast.componentSelector" $service | nindent 14 }}
      containers:
        - args: [serve, {{ $component }}]
          resources: {{ toJson $values.resources }}
          {{- include "hoopcast.container" $service | nindent 10 }}
          ports:
            - { name: metrics, containerPort: 9400 }
          {{- if eq $component "gateway" }}
            - { name: http, containerPort: 8080 }
          lifecycle:
            {{- /* Requests keep coming until every node has heard that the pod is going. */}}
            preStop: { exec: { command: [sleep, "5"] } }
          {{- end }}
          startupProbe:
            httpGet: { path: /health/live, port: metrics }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: metrics }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /health/ready, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels:
    {{- include "hoopcast.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "hoopcast.componentSelector" $service | nindent 6 }}
{{- end }}
