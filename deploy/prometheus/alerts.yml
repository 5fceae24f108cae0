# Every process reports the same figures, so each rule takes `max` over targets before it adds anything up.
groups:
  - name: sourcebook
    rules:
      - alert: SourcebookDown
        expr: absent(up{job="sourcebook"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No server answers. Check the servers, PostgreSQL, and the token that Prometheus sends.

      - alert: SourcebookStalled
        expr: max(sourcebook_runs{status=~"queued|running"}) > 0 unless max(rate(sourcebook_node_seconds_count[10m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Runs are due, but no step finishes. Check that a worker is up, and read its log.

      - alert: SourcebookBacklog
        expr: max(sourcebook_queue_depth) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over 100 runs have been queued for half an hour. Add workers.

      - alert: SourcebookRunsFailing
        # The gauge, since a counter's series begins at its first failure and `increase` would miss those.
        expr: max(delta(sourcebook_runs{status="failed"}[30m])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: Three or more runs failed in half an hour. `sourcebook show RUN` gives the cause; mend it and resume.

      - alert: SourcebookProviderErrors
        expr: max by (provider) (increase(sourcebook_provider_errors_total[15m])) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.provider }} keeps failing. Check its key and its quota."

      - alert: SourcebookLowQuality
        expr: >-
          max(increase(sourcebook_quality_score_sum[6h])) / max(increase(sourcebook_quality_score_count[6h])) < 0.7
          and max(increase(sourcebook_quality_score_count[6h])) >= 5
        labels: {severity: warning}
        annotations:
          summary: The mean quality score of six hours is under 0.7. Check the sources and the model.

      - alert: SourcebookSpending
        expr: max(increase(sourcebook_cost_dollars_total[1d])) > 20
        labels: {severity: warning}
        annotations:
          summary: Models cost over 20 dollars in a day. SOURCEBOOK_MAX_COST limits each run.
