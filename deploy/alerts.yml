# Example Prometheus alerts. Every server reports the same figures from the database, so those take max, and never sum.
groups:
  - name: tillgate
    rules:
      - alert: TillgateNotScraped
        expr: absent_over_time(tillgate_database_up[2m])
        labels: { severity: page }
        annotations:
          summary: No server has answered a scrape for two minutes.

      - alert: TillgateDatabaseDown
        expr: tillgate_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres, and sells nothing."

      - alert: TillgateAttemptsStuck
        expr: max(tillgate_stuck_attempts) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} payments or bookings are unsettled. The log has the cause, under 'not settled yet'."

      - alert: TillgateOutboxBehind
        expr: max(tillgate_outbox_age_seconds) > 300
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "A refund, event or mail has waited {{ $value | humanizeDuration }} for a worker."

      - alert: TillgateJobKeepsFailing
        expr: max(tillgate_outbox_retrying_age_seconds) > 6 * 3600
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: A job is still being retried after six hours. Look at webhook deliveries and pending refunds.

      - alert: TillgateMoneyNeedsAPerson
        expr: max by (kind) (tillgate_open_cases{kind=~"(payment|refund|booking)_.*"}) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} open cases of {{ $labels.kind }}. See `tillgate cases`."

      - alert: TillgateCasesWaiting
        expr: max by (kind) (tillgate_open_cases) > 0
        for: 4h
        labels: { severity: ticket }
        annotations:
          summary: "Cases of {{ $labels.kind }} have been open for four hours."

      - alert: TillgateProviderErrors
        expr: sum by (shop, provider) (increase(tillgate_provider_errors_total[5m])) > 5
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.provider }} is not answering {{ $labels.shop }}, or refuses its credentials."

      - alert: TillgateSupplierErrors
        expr: sum by (shop, supplier) (increase(tillgate_supplier_errors_total[5m])) > 5
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.supplier }} is not answering {{ $labels.shop }}, or refuses its credentials."

      - alert: TillgateFailingRequests
        expr: sum(rate(tillgate_request_seconds_count{status=~"5.."}[5m])) / sum(rate(tillgate_request_seconds_count[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests are shed or fail."
