apiVersion: v2
name: hookline
description: A dashboard for the health of a cluster's webhooks
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
