{{- $migrate := merge (dict "component" "migrate") . }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "hoopcast.name" . }}-migrate
  labels:
    {{- include "hoopcast.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # One that failed stays, with its log, until the next try.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      {{- include "hoopcast.podMetadata" $migrate | nindent 6 }}
    spec:
      restartPolicy: Never
      {{- include "hoopcast.pod" $migrate | nindent 6 }}
      containers:
        - args: [migrate]
          resources: {{ toJson .Values.migrate.resources }}
          {{- include "hoopcast.container" $migrate | nindent 10 }}
