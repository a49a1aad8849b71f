# For `promtool test rules`. Samples come every 30 s, the slowest scrape at which an outage fires within a minute.
rule_files: [../../deploy/chart/files/alerts.yaml]
evaluation_interval: 15s
tests:
  - name: an outage fires at the first scrape that shows it, once for its backend, and resolves
    interval: 30s
    input_series:
      - { series: 'hookline_target_outage{backend="b",target="one",failure_policy="Fail"}', values: 0 0 1 1 0 }
      - { series: 'hookline_target_outage{backend="b",target="two",failure_policy="Fail"}', values: 0 0 1 1 0 }
      - { series: 'hookline_target_outage{backend="c",target="three",failure_policy="Ignore"}', values: 0 0 1 1 0 }
    alert_rule_test:
      - { eval_time: 45s, alertname: HooklineOutage }
      - eval_time: 1m
        alertname: HooklineOutage
        exp_alerts:
          - exp_labels: { severity: critical, backend: b, failure_policy: Fail }
            exp_annotations:
              summary: b is failing, and the requests that need it are rejected.
              description: "Targets affected: 2. Open the backend in Hookline, or run `hookline check`, for the cause and the fix."
      - { eval_time: 2m, alertname: HooklineOutage }
    promql_expr_test:
      - expr: group by (backend, severity) (ALERTS{alertname="HooklineFailingOpen", alertstate="firing"})
        eval_time: 1m
        exp_samples: [{ labels: '{backend="c",severity="warning"}', value: 1 }]

  - name: one blip or two raise nothing, even when a scrape sees them, and a third does
    interval: 30s
    input_series:
      - { series: hookline_live, values: 1x60 }
      - { series: hookline_targets_hidden, values: 0x60 }
      - { series: 'hookline_target_status{backend="b",target="one",status="down"}', values: 1 0x59 }
      - { series: 'hookline_target_outage{backend="b",target="one",failure_policy="Fail"}', values: 0x60 }
      - { series: 'hookline_disruptions_total{backend="b",target="one",kind="blip"}', values: 0 1 2x8 3x49 }
    promql_expr_test:
      - { expr: "count_over_time(ALERTS[10m])", eval_time: 5m }
      - expr: group by (alertname, backend) (ALERTS{alertstate="firing"})
        eval_time: 5m30s
        exp_samples: [{ labels: '{alertname="HooklineRepeatedBlips",backend="b"}', value: 1 }]
      - { expr: ALERTS, eval_time: 16m }

  - name: blindness fires by cluster, and a restart of the API server or of Hookline does not
    interval: 30s
    input_series:
      - { series: 'hookline_live{cluster="away"}', values: 1 0x20 }
      - { series: 'hookline_targets_hidden{cluster="away"}', values: 0x21 }
      - { series: 'hookline_live{cluster="denied"}', values: 1x21 }
      - { series: 'hookline_targets_hidden{cluster="denied"}', values: 1x21 }
      - { series: 'hookline_live{cluster="gone"}', values: 1 stale }
      - { series: 'hookline_live{cluster="fine",pod="old"}', values: 1 0 0 1 stale }
      - { series: 'hookline_targets_hidden{cluster="fine",pod="old"}', values: 0 0 0 0 stale }
      - { series: 'hookline_live{cluster="fine",pod="new"}', values: _x6 1x15 }
      - { series: 'hookline_targets_hidden{cluster="fine",pod="new"}', values: _x6 0x15 }
    promql_expr_test:
      - expr: group by (alertname, cluster) (count_over_time(ALERTS{alertstate="firing"}[10m]))
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="HooklineBlind",cluster="away"}', value: 1 }
          - { labels: '{alertname="HooklineBlind",cluster="denied"}', value: 1 }
          - { labels: '{alertname="HooklineMissing",cluster="gone"}', value: 1 }

  - name: a Hookline that was never scraped is missing, and slow troubles wait a quarter of an hour
    interval: 30s
    input_series:
      - { series: 'hookline_backend_finding{backend="b",code="cert-expiring",level="warning"}', values: 1x40 }
      - { series: 'hookline_backend_finding{backend="c",code="single-replica",level="advice"}', values: 1x40 }
      - { series: hookline_history_failing, values: 1x40 }
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples: [{ labels: '{alertname="HooklineMissing"}', value: 1 }]
      - expr: group by (alertname, backend) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{alertname="HooklineMissing"}', value: 1 }
          - { labels: '{alertname="HooklineCertificateExpiring",backend="b"}', value: 1 }
          - { labels: '{alertname="HooklineHistoryFailing"}', value: 1 }
