{{/*
What the services and the migration share. Each takes the chart's context with `component` added.
A hook runs before the chart's other objects exist, so a pod depends on none of them.
*/}}

{{- define "hoopcast.podMetadata" -}}
labels:
  {{- include "hoopcast.componentSelector" . | nindent 2 }}
annotations: {{ toJson .Values.podAnnotations }}
{{- end }}

{{- define "hoopcast.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named hoopcast-gateway would set HOOPCAST_GATEWAY_PORT to tcp://... */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
volumes:
  - { name: home, emptyDir: {} }
  - { name: tmp, emptyDir: {} }
  {{- range $server := list "kafka" "postgres" }}
  {{- $ca := (get $.Values $server).ca }}
  {{- if $ca.secret }}
  - name: {{ $server }}-ca
    secret:
      secretName: {{ quote $ca.secret }}
      items: [{ key: {{ quote $ca.key }}, path: ca.crt }]
  {{- end }}
  {{- end }}
{{- end }}

{{- define "hoopcast.container" -}}
name: {{ .component }}
image: "{{ required "set image.repository to where you pushed the image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - { name: home, mountPath: /var/lib/hoopcast }
  - { name: tmp, mountPath: /tmp }
  {{- range $server := list "kafka" "postgres" }}
  {{- if (get $.Values $server).ca.secret }}
  - { name: {{ $server }}-ca, mountPath: /etc/hoopcast/{{ $server }}, readOnly: true }
  {{- end }}
  {{- end }}
env:
  {{- include "hoopcast.env" . | nindent 2 }}
{{- end }}
