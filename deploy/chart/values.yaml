image:
  # Where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any of Hookline's settings, by its name in the settings file: interval, retention, routing, clusterName and so on.
settings: {}

rights:
  # Adds get on the URL /metrics, to read what happened to the API server's real calls.
  apiServerMetrics: true
  # Adds get on pods/proxy, to test the control plane's path to each webhook pod.
  # That right allows GET requests to any pod's ports from the control plane.
  controlPlanePath: false

reviews:
  # Sends dry-run reviews to every target, or to those that the globs name. It adds no right.
  all: false
  targets: []

sample:
  # An object to send as a dry-run write.
  manifest: {}
  # The RBAC rules that the write needs. Kubernetes has no right to dry runs alone, so these allow real writes too.
  # They are granted in the manifest's namespace, or cluster-wide if it names none.
  rules: []

tls:
  # Turn it off only where a mesh encrypts the pod's traffic: this port takes tokens.
  enabled: true
  # A Secret of type kubernetes.io/tls. Without one, the chart makes a self-signed certificate.
  existingSecret: ""

persistence:
  # Without it, history lasts as long as the pod.
  enabled: true
  size: 1Gi
  storageClass: ""
  existingClaim: ""

# RBAC subjects who may sign in, besides cluster administrators.
viewers: []

notify:
  # A Secret whose key `url` holds a Slack-compatible webhook.
  existingSecret: ""

ingress:
  enabled: false
  className: ""
  host: ""
  # The Secret with the host's certificate.
  tlsSecret: ""
  # The controller must speak HTTPS to the Service. This is how ingress-nginx is told.
  annotations:
    nginx.ingress.kubernetes.io/backend-protocol: HTTPS

networkPolicy:
  enabled: false
  # The peers that may reach the Service. With none, only port-forward gets in.
  from: []

serviceMonitor:
  # Adds an account that may get dashboards, and a token for it.
  enabled: false
  interval: 30s
  labels: {}

alerts:
  enabled: false
  labels: {}

resources:
  requests:
    cpu: 50m
    memory: 200Mi
  # No CPU limit: throttling would delay probes.
  limits:
    memory: 512Mi

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
