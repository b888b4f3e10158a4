# For promtool. Each test lists every alert that fires at a moment, so it also shows
# that the rest stay quiet.
rule_files: [../../helm/tickyard/files/alerts.yaml]
tests:
  - name: a firewall closes, and opens again
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="webrtc"}', values: 90x9 0x9 90x9}
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="websocket"}', values: 10x9 100x9 10x9}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 9m, exp_samples: []}
      - {expr: *firing, eval_time: 13m, exp_samples: []}
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="TickyardManyOnRelay"}', value: 1}]}
      - {expr: *firing, eval_time: 21m, exp_samples: []}

  - name: a few players at night are all on the relay
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="webrtc"}', values: 0x30}
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="websocket"}', values: 6x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}

  - name: one cluster's relay is not hidden by another's players
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="webrtc"}', values: 0x10}
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="websocket"}', values: 30x10}
      - {series: 'tickyard_roomd_players{namespace="b",instance="q",link="webrtc"}', values: 900x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: [{labels: '{alertname="TickyardManyOnRelay"}', value: 1}]}

  - name: one node lets no UDP in
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="webrtc"}', values: 0x10}
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="websocket"}', values: 40x10}
      - {series: 'tickyard_roomd_players{namespace="a",instance="q",link="webrtc"}', values: 400x10}
      - {series: 'tickyard_roomd_players{namespace="a",instance="q",link="websocket"}', values: 20x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: [{labels: '{alertname="TickyardPodOnRelay"}', value: 1}]}

  - name: Redis goes down, and takes the scrapes of pods with it
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_redis_up{instance="m"}', values: 1x4 0x20}
      - {series: 'tickyard_matchmaker_live_pods{instance="m"}', values: 1x4 0x20}
      - {series: 'up{job="tickyard-roomd",instance="p"}', values: 1x4 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="TickyardRedisDown"}', value: 1}]}

  - name: one matchmaker of two loses Redis
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_redis_up{instance="m"}', values: 0x10}
      - {series: 'tickyard_matchmaker_redis_up{instance="n"}', values: 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}

  - name: the last pod dies
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_redis_up{instance="m"}', values: 1x20}
      - {series: 'tickyard_matchmaker_live_pods{instance="m"}', values: 1x4 0x15}
      - {series: 'up{job="tickyard-roomd",instance="p"}', values: 1x4 0x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 7m, exp_samples: [{labels: '{alertname="TickyardNoPods"}', value: 1}]}
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="TickyardNoPods"}', value: 1}, {labels: '{alertname="TickyardTargetDown"}', value: 1}]}

  - name: the matchmakers are gone
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_redis_up{instance="m"}', values: 1x4 stale}
      - {series: 'up{job="tickyard-gateway",instance="g"}', values: 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="TickyardNoMatchmaker"}', value: 1}]}

  - name: NATS goes down and Redis fills
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_nats_up', values: 1x4 0x15}
      - {series: 'tickyard_matchmaker_redis_memory_ratio', values: 0.5x9 0.85x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="TickyardNATSDown"}', value: 1}]}
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="TickyardNATSDown"}', value: 1}, {labels: '{alertname="TickyardRedisNearlyFull"}', value: 1}]}

  - name: Redis has no append-only file until it is given one
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_redis_aof_disabled', values: 1x14 0x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="TickyardRedisNotDurable"}', value: 1}]}
      - {expr: *firing, eval_time: 18m, exp_samples: []}

  - name: a tenth of a pod's ticks become late
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_tick_lateness_seconds_bucket{instance="p",le="0.016"}', values: 0+3600x10 39240+3240x9}
      - {series: 'tickyard_roomd_tick_lateness_seconds_bucket{instance="p",le="0.05"}', values: 0+3600x20}
      - {series: 'tickyard_roomd_tick_lateness_seconds_bucket{instance="p",le="+Inf"}', values: 0+3600x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="TickyardTicksLate"}', value: 1}]}

  - name: missed inputs rise from 1% to 10%
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_players{namespace="a",instance="p",link="webrtc"}', values: 100x40}
      - {series: 'tickyard_roomd_inputs_total{namespace="a"}', values: 0+1000x40}
      - {series: 'tickyard_roomd_missed_inputs_total{namespace="a"}', values: 0+10x20 300+100x19}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: []}
      - {expr: *firing, eval_time: 40m, exp_samples: [{labels: '{alertname="TickyardInputsMissed"}', value: 1}]}

  - name: a crash and a panic are told once, and ordinary ends never
    interval: 1m
    input_series:
      - {series: 'tickyard_roomd_restores_total', values: 0x4 12x25}
      - {series: 'tickyard_roomd_ended_rooms_total{outcome="fault"}', values: 0x4 1x25}
      - {series: 'tickyard_roomd_ended_rooms_total{outcome="closed"}', values: 0+5x30}
      - {series: 'tickyard_roomd_moves_total', values: 0+50x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 6m, exp_samples: [{labels: '{alertname="TickyardRoomsRestored"}', value: 1}, {labels: '{alertname="TickyardGameFaults"}', value: 1}]}
      - {expr: *firing, eval_time: 20m, exp_samples: []}

  - name: seats run short while a pod starts, and later for good
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_unmet_seats', values: 0 80 80 0x6 80x10}
      - {series: 'tickyard_scaler_at_maximum', values: 0x9 1x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 3m, exp_samples: []}
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="TickyardNoRoomForMatches"}', value: 1}]}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="TickyardNoRoomForMatches"}', value: 1}, {labels: '{alertname="TickyardScalerAtMaximum"}', value: 1}]}

  - name: waits are long in a busy queue, and in a quiet one
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_queue_wait_seconds_bucket{queue="busy",le="60"}', values: 0x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_bucket{queue="busy",le="120"}', values: 0+10x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_bucket{queue="busy",le="+Inf"}', values: 0+10x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_count{queue="busy"}', values: 0+10x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_bucket{queue="quiet",le="60"}', values: 0x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_bucket{queue="quiet",le="120"}', values: 0+1x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_bucket{queue="quiet",le="+Inf"}', values: 0+1x30}
      - {series: 'tickyard_matchmaker_queue_wait_seconds_count{queue="quiet"}', values: 0+1x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="TickyardLongQueueWaits"}', value: 1}]}

  - name: a queue is left paused
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_paused{queue="duel"}', values: 1x40}
      - {series: 'tickyard_matchmaker_waiting_players{queue="duel"}', values: 3x40}
      - {series: 'tickyard_matchmaker_paused{queue="empty"}', values: 1x40}
      - {series: 'tickyard_matchmaker_waiting_players{queue="empty"}', values: 0x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: []}
      - {expr: *firing, eval_time: 35m, exp_samples: [{labels: '{alertname="TickyardQueueLeftPaused"}', value: 1}]}

  - name: a gateway fills, and then refuses; junk is no cause for alarm
    interval: 1m
    input_series:
      - {series: 'tickyard_gateway_tcp_connections', values: 500x4 900x25}
      - {series: 'tickyard_gateway_max_connections', values: 1000x30}
      - {series: 'tickyard_gateway_drops_total{reason="gateway_full"}', values: 0x14 0+300x15}
      - {series: 'tickyard_gateway_drops_total{reason="malformed"}', values: 0+9000x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 14m, exp_samples: [{labels: '{alertname="TickyardGatewayNearlyFull"}', value: 1}]}
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="TickyardGatewayNearlyFull"}', value: 1}, {labels: '{alertname="TickyardPlayersRefused"}', value: 1}]}

  - name: a standby scaler is no trouble until the leader stands down
    interval: 1m
    input_series:
      - {series: 'tickyard_scaler_leader{instance="s"}', values: 1x14 0x15}
      - {series: 'tickyard_scaler_leader{instance="t"}', values: 0x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="TickyardScalerStuck"}', value: 1}]}

  - name: a hook that refuses players is well, and one that panics is not
    interval: 1m
    input_series:
      - {series: 'tickyard_hook_calls_total{namespace="a",instance="g",hook="queue",outcome="refused"}', values: 0+5x60}
      - {series: 'tickyard_hook_calls_total{namespace="a",instance="m",hook="result",outcome="panic"}', values: 0x30 1+1x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - {expr: *firing, eval_time: 50m, exp_samples: [{labels: '{alertname="TickyardHookFailing"}', value: 1}]}

  - name: one region's trouble is not hidden by another in the same namespace
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_redis_up{namespace="a",region="eu",instance="m"}', values: 1x10}
      - {series: 'tickyard_store_skipped_records_total{namespace="a",region="eu",instance="m"}', values: 0x10}
      - {series: 'up{namespace="a",job="tickyard-matchmaker",instance="m"}', values: 1x10}
      - {series: 'tickyard_roomd_players{namespace="a",region="eu",instance="p",link="webrtc"}', values: 900x10}
      - {series: 'tickyard_matchmaker_redis_up{namespace="a",region="us",instance="m"}', values: 0x10}
      - {series: 'up{namespace="a",region="us",job="tickyard-roomd",instance="p"}', values: 0x10}
      - {series: 'tickyard_store_skipped_records_total{namespace="a",region="asia",instance="p"}', values: 0x10}
      - {series: 'tickyard_roomd_players{namespace="a",region="asia",instance="p",link="websocket"}', values: 30x10}
    promql_expr_test:
      - expr: &firingByRegion 'count by (alertname, region, peer) (ALERTS{alertstate="firing"})'
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="TickyardRedisDown",region="us"}', value: 1}
          - {labels: '{alertname="TickyardNoMatchmaker",region="asia"}', value: 1}
          - {labels: '{alertname="TickyardManyOnRelay",region="asia"}', value: 1}

  - name: a region loses the records store, and blames no other region
    interval: 1m
    input_series:
      - {series: 'tickyard_records_up{namespace="a",region="eu"}', values: 1x30}
      - {series: 'tickyard_matchmaker_region_up{namespace="a",region="eu",peer="us"}', values: 1x4 0x14 1x10}
      - {series: 'tickyard_records_up{namespace="a",region="us"}', values: 1x4 0x14 1x10}
      - {series: 'tickyard_matchmaker_region_up{namespace="a",region="us",peer="eu"}', values: 1x4 0x14 1x10}
      - {series: 'tickyard_matchmaker_outbox_oldest_seconds{namespace="a",region="us"}', values: 0x4 60+60x14 0x10}
    promql_expr_test:
      - {expr: *firingByRegion, eval_time: 4m, exp_samples: []}
      - expr: *firingByRegion
        eval_time: 18m
        exp_samples:
          - {labels: '{alertname="TickyardRecordsStoreDown",region="us"}', value: 1}
          - {labels: '{alertname="TickyardResultsWaiting",region="us"}', value: 1}
          - {labels: '{alertname="TickyardRegionDown",peer="us"}', value: 1}
      - {expr: *firingByRegion, eval_time: 22m, exp_samples: []}

  - name: a closed region is well, and a misconfigured one is not
    interval: 1m
    input_series:
      - {series: 'tickyard_matchmaker_region_closed{region="eu"}', values: 1x10}
      - {series: 'tickyard_matchmaker_region_misconfigured{region="eu"}', values: 0x10}
      - {series: 'tickyard_matchmaker_region_misconfigured{region="us"}', values: 1x10}
    promql_expr_test:
      - {expr: *firingByRegion, eval_time: 10m, exp_samples: [{labels: '{alertname="TickyardRegionMisconfigured",region="us"}', value: 1}]}
