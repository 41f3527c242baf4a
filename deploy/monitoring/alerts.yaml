groups:
  - name: onedoor
    rules:
      - alert: OnedoorServiceDown
        expr: max by (service) (onedoor_ready) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ $labels.service }} is ready. Its /healthz says why."
      - alert: OnedoorServiceGone
        expr: max by (service) (present_over_time(onedoor_ready[1d])) unless max by (service) (onedoor_ready)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ $labels.service }} is running."
      - alert: OnedoorNoLeader
        expr: max by (service) (onedoor_leading) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ $labels.service }} leads. Check Postgres and NATS."
      - alert: OnedoorBehind
        expr: max by (service) (onedoor_lag_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Inputs have waited over 30 seconds for {{ $labels.service }}."
      - alert: OnedoorStorageFilling
        expr: max by (stream) (onedoor_stream_bytes / onedoor_stream_limit_bytes) > 0.75
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.stream }} is over 75% full. Raise storage.size before the door closes."
      - alert: OnedoorDoorRefusing
        expr: sum by (route) (rate(onedoor_http_request_seconds_count{status=~"5..", route!="/readyz"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.route }} keeps answering with server errors."
      - alert: OnedoorDeadLetters
        expr: max(onedoor_dead_letters) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Some replies could not be delivered. "onedoor dead-letters list" shows why.'
      - alert: OnedoorAgentsFailing
        expr: >-
          sum(rate(onedoor_attempt_seconds_count{ending=~"failed|crashed"}[15m]))
          / sum(rate(onedoor_attempt_seconds_count[15m])) > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of attempts fail. The console shows their errors."
