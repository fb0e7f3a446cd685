# Alert rules for Prometheus. docs/monitoring.md says what to do about each.
# They expect the workers to be scraped under the job name "pagekeel".
groups:
  - name: pagekeel
    rules:
      - alert: PagekeelJobFailing
        expr: max by (job_name) (pagekeel_failing) == 1 unless max by (job_name) (pagekeel_blocked) == 1
        labels: {severity: critical}
        annotations: {summary: "The latest run of {{ $labels.job_name }} failed."}

      - alert: PagekeelJobBlocked
        expr: max by (job_name) (pagekeel_blocked) == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.job_name }} is blocked, and waits for a person."}

      # Written with "!=", so that it also fires for NaN, when no worker can find out.
      - alert: PagekeelJobOverdue
        expr: max by (job_name) (pagekeel_overdue) != 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.job_name }} has stalled, or has not succeeded within its max_age."}

      - alert: PagekeelRowsSetAside
        expr: max by (job_name) (pagekeel_rejected_rows) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.job_name }} has set {{ $value }} rows aside."}

      - alert: PagekeelDifferences
        expr: max by (job_name) (pagekeel_differences) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.job_name }} has left {{ $value }} differences."}

      - alert: PagekeelJobRetrying
        expr: sum by (job_name) (increase(pagekeel_retries_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The steps of {{ $labels.job_name }} keep failing."}

      - alert: PagekeelCursorsExpiring
        expr: >
          sum by (job_name) (increase(pagekeel_cursor_expiries_total[1h]))
            > 10 + sum by (job_name) (increase(pagekeel_pages_total[1h])) / 2
        labels: {severity: warning}
        annotations: {summary: "Most pages of {{ $labels.job_name }} meet an expired cursor."}

      - alert: PagekeelNoWorker
        expr: absent(up{job="pagekeel"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No Pagekeel worker is up."}
