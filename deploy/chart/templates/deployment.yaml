apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hookline.metadata" . | nindent 2 }}
spec:
  # History has one writer. No request to the cluster waits on this pod, so its absence blocks nothing.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "hookline.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "hookline.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "hookline.dev/settings" (include "hookline.settings" . | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "hookline.name" . }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: hookline
          {{- $repository := required "Set image.repository to where you pushed the image that deploy/Dockerfile builds." .Values.image.repository }}
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/hookline/settings.yaml]
          env:
            # The pod's own address works for IPv4 and IPv6 alike.
            - name: HOOKLINE_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            {{- with .Values.notify.existingSecret }}
            - name: HOOKLINE_NOTIFY_URL
              valueFrom:
                secretKeyRef:
                  name: {{ quote . }}
                  key: url
            {{- end }}
          ports:
            - name: web
              containerPort: 8443
          {{- $scheme := include "hookline.scheme" . | upper }}
          startupProbe:
            httpGet: {path: /healthz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 20
          readinessProbe:
            httpGet: {path: /readyz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/hookline, readOnly: true}
            {{- if .Values.tls.enabled }}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "hookline.name" .) | quote }}
          {{- else }}
          emptyDir:
            sizeLimit: {{ .Values.persistence.size }}
          {{- end }}
        - name: settings
          configMap:
            name: {{ include "hookline.name" . }}
        {{- if .Values.tls.enabled }}
        - name: tls
          secret:
            secretName: {{ include "hookline.tlsSecret" . | quote }}
            defaultMode: 0440
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
