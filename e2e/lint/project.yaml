apiVersion: v1
kind: Service
metadata:
  name: policy
  namespace: policy
spec:
  selector:
    app: policy
  ports:
    - port: 443
      targetPort: https
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy
  namespace: policy
spec:
  replicas: 2
  selector:
    matchLabels:
      app: policy
  template:
    metadata:
      labels:
        app: policy
    spec:
      containers:
        - name: server
          image: policy:1
          ports:
            - name: https
              containerPort: 9443
          readinessProbe:
            httpGet:
              port: 8081
              path: /readyz
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: policy
  namespace: policy
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: policy
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: policy
  annotations:
webhooks:
  - name: pods.policy.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      caBundle: ""
      service: { name: policy, namespace: policy }
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system, policy]
    rules:
      - operations: [CREATE]
        apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
