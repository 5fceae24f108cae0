# For `promtool test rules`.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a busy, healthy service raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="sourcebook", instance="a"}', values: 1x60}
      - {series: 'up{job="sourcebook", instance="b"}', values: 0x60}
      - {series: 'sourcebook_runs{status="queued"}', values: 5x60}
      - {series: 'sourcebook_runs{status="failed"}', values: 40x45 41x15}
      - {series: sourcebook_queue_depth, values: 5x60}
      - {series: 'sourcebook_node_seconds_count{node="search"}', values: 0+3x60}
      - {series: 'sourcebook_provider_errors_total{provider="tavily"}', values: 90x50 92x10}
      - {series: sourcebook_quality_score_sum, values: 0+0.9x60}
      - {series: sourcebook_quality_score_count, values: 0+1x60}
      - {series: sourcebook_cost_dollars_total, values: 500+0.1x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 1h, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="sourcebook"}', values: 0x60}
      - {series: 'sourcebook_runs{status="queued"}', values: 200x60}
      - {series: 'sourcebook_runs{status="failed"}', values: 0x45 3x15}
      - {series: sourcebook_queue_depth, values: 200x60}
      - {series: 'sourcebook_node_seconds_count{node="search"}', values: 7x60}
      - {series: 'sourcebook_provider_errors_total{provider="tavily"}', values: 0+2x60}
      - {series: sourcebook_quality_score_sum, values: 0+0.5x60}
      - {series: sourcebook_quality_score_count, values: 0+1x60}
      - {series: sourcebook_cost_dollars_total, values: 0+1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="SourcebookDown"}', value: 1}
          - {labels: '{alertname="SourcebookStalled"}', value: 1}
          - {labels: '{alertname="SourcebookBacklog"}', value: 1}
          - {labels: '{alertname="SourcebookRunsFailing"}', value: 1}
          - {labels: '{alertname="SourcebookProviderErrors"}', value: 1}
          - {labels: '{alertname="SourcebookLowQuality"}', value: 1}
          - {labels: '{alertname="SourcebookSpending"}', value: 1}
