rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'onedoor_ready{service="outbox",instance="a"}', values: 1 0x20 }
      - { series: 'onedoor_ready{service="outbox",instance="b"}', values: 1x9 0x10 }
      - { series: 'onedoor_ready{service="runner",instance="c"}', values: 1x9 stale }
      - { series: 'onedoor_stream_bytes{stream="EVENTS"}', values: 80x20 }
      - { series: 'onedoor_stream_limit_bytes{stream="EVENTS"}', values: 100x20 }
    alert_rule_test:
      # One replica is enough.
      - { eval_time: 8m, alertname: OnedoorServiceDown, exp_alerts: [] }
      - eval_time: 15m
        alertname: OnedoorServiceDown
        exp_alerts:
          - exp_labels: { severity: critical, service: outbox }
            exp_annotations: { summary: No replica of outbox is ready. Its /healthz says why. }
      - eval_time: 15m
        alertname: OnedoorServiceGone
        exp_alerts:
          - exp_labels: { severity: critical, service: runner }
            exp_annotations: { summary: No replica of runner is running. }
      - eval_time: 15m
        alertname: OnedoorStorageFilling
        exp_alerts:
          - exp_labels: { severity: warning, stream: EVENTS }
            exp_annotations: { summary: EVENTS is over 75% full. Raise storage.size before the door closes. }
