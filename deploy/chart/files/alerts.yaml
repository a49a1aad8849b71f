groups:
  - name: hookline
    # An outage is confirmed after 10 s. With a scrape every 30 s, it then fires within a minute.
    interval: 15s
    rules:
      - alert: HooklineOutage
        # One alert for a backend, however many targets it serves. Hookline has confirmed it, so there is no `for`.
        expr: count without (target, instance, pod) (hookline_target_outage{failure_policy="Fail"} == 1)
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.backend }} is failing, and the requests that need it are rejected."
          description: "Targets affected: {{ $value }}. Open the backend in Hookline, or run `hookline check`, for the cause and the fix."

      - alert: HooklineFailingOpen
        expr: count without (target, instance, pod) (hookline_target_outage{failure_policy="Ignore"} == 1)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.backend }} is failing, and requests are admitted without it."
          description: "Targets affected: {{ $value }}. Their policies are not enforced, and requests may wait for the timeout."

      - alert: HooklineRepeatedBlips
        # Not increase(), which extrapolates two blips into three.
        expr: |
          max without (target, kind, instance, pod) (
            hookline_disruptions_total{kind="blip"} - min_over_time(hookline_disruptions_total{kind="blip"}[15m])
          ) >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.backend }} failed briefly {{ $value }} times in 15 minutes."
          description: "Its timeline in Hookline shows what changed around each blip."

      - alert: HooklineCertificateExpiring
        # Hookline weighs the time left against the lifetime, so a short-lived certificate that renews is no alarm.
        expr: max without (level, instance, pod) (hookline_backend_finding{code="cert-expiring"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A certificate that calls to {{ $labels.backend }} depend on is close to expiry."
          description: "The Certificates page in Hookline says which, and when."

      - alert: HooklineBlind
        expr: min without (instance, pod) (hookline_live * (1 - hookline_targets_hidden)) == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Hookline cannot see the cluster's webhooks, so it cannot report an outage."
          description: "The API server is away, or Hookline lacks a right to list them. The dashboard says which."

      - alert: HooklineMissing
        # By cluster, since absent() alone says nothing while any other cluster reports.
        expr: |
          (group by (cluster, job) (last_over_time(hookline_live[1d])) unless group by (cluster, job) (hookline_live))
          or on () absent(hookline_live)
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Prometheus gets no metrics from Hookline, so no outage can be reported."
          description: "Hookline is down, or the scrape is refused. Prometheus' Targets page has the error."

      - alert: HooklineHistoryFailing
        expr: max without (instance, pod) (hookline_history_failing) == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "Hookline cannot write its history."
          description: "Live status is unaffected. The dashboard gives the cause."
