# Each alert has an entry in docs/runbook.md. The rules expect jobs that are named
# tickyard-SERVICE, and tell clusters apart by the labels namespace and region, if they have them.
groups:
  - name: tickyard-cluster
    rules:
      - alert: TickyardRedisDown
        expr: max by (namespace, region) (tickyard_matchmaker_redis_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No matchmaker can reach Redis, so nobody can start a match.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardredisdown
      - alert: TickyardRedisNearlyFull
        expr: max by (namespace, region) (tickyard_matchmaker_redis_memory_ratio) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Redis uses {{ $value | humanizePercentage }} of its memory."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardredisnearlyfull
      - alert: TickyardRedisNotDurable
        expr: max by (namespace, region) (tickyard_matchmaker_redis_aof_disabled) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redis has no append-only file, so a crash would lose ratings, bans and results.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardredisnotdurable
      - alert: TickyardNATSDown
        expr: min by (namespace, region) (tickyard_matchmaker_nats_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A matchmaker cannot reach NATS.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardnatsdown
      # Only the services' own metrics are sure to name the region.
      - alert: TickyardNoMatchmaker
        expr: |
          count by (namespace, region) (tickyard_store_skipped_records_total) unless count by (namespace, region) (tickyard_matchmaker_redis_up)
          or on (namespace) count by (namespace) (up{job=~"tickyard-.+"}) unless count by (namespace) (tickyard_matchmaker_redis_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No matchmaker is running, so nobody can start a match.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardnomatchmaker
      - alert: TickyardNoPods
        expr: max by (namespace, region) (tickyard_matchmaker_live_pods and tickyard_matchmaker_redis_up == 1) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No pod is alive, so no match can be played.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardnopods
      # Pods are scraped through a lookup in Redis, whose outage has its own alert.
      - alert: TickyardTargetDown
        expr: |
          up{job=~"tickyard-.+"} == 0
          unless on (namespace, region) max by (namespace, region) (tickyard_matchmaker_redis_up) == 0
          unless on (namespace) max by (namespace) (tickyard_matchmaker_redis_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} cannot be scraped."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardtargetdown

  - name: tickyard-players
    rules:
      - alert: TickyardManyOnRelay
        expr: |
          sum by (namespace, region) (tickyard_roomd_players{link="websocket"}) / sum by (namespace, region) (tickyard_roomd_players) > 0.5
          and sum by (namespace, region) (tickyard_roomd_players) >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of players are on the relay. Is UDP closed?"
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardmanyonrelay
      # One bad node hides in the fleet's share.
      - alert: TickyardPodOnRelay
        expr: |
          sum by (namespace, region, instance) (tickyard_roomd_players{link="websocket"}) >= 10
          and sum by (namespace, region, instance) (tickyard_roomd_players{link="webrtc"}) == 0
          and on (namespace, region) sum by (namespace, region) (tickyard_roomd_players{link="webrtc"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No player reaches {{ $labels.instance }} by UDP."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardpodonrelay
      - alert: TickyardInputsMissed
        expr: |
          sum by (namespace, region) (rate(tickyard_roomd_missed_inputs_total[5m])) / sum by (namespace, region) (rate(tickyard_roomd_inputs_total[5m])) > 0.02
          and sum by (namespace, region) (tickyard_roomd_players) >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of players' inputs miss their tick."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardinputsmissed
      - alert: TickyardDesyncs
        expr: sum by (namespace, region) (increase(tickyard_roomd_desyncs_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: Clients compute other states than the server.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyarddesyncs

  - name: tickyard-pods
    rules:
      - alert: TickyardTicksLate
        expr: histogram_quantile(0.99, sum by (namespace, region, instance, le) (rate(tickyard_roomd_tick_lateness_seconds_bucket[2m]))) > 0.016
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} begins ticks up to {{ $value | humanizeDuration }} late."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardtickslate
      - alert: TickyardPodOverloaded
        expr: avg_over_time(tickyard_roomd_overloaded[5m]) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses rooms because its ticks are late."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardpodoverloaded
      - alert: TickyardRoomsRestored
        expr: sum by (namespace, region) (increase(tickyard_roomd_restores_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A pod crashed, and its rooms were restored elsewhere.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardroomsrestored
      - alert: TickyardGameFaults
        expr: sum by (namespace, region) (increase(tickyard_roomd_ended_rooms_total{outcome="fault"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A game's own code ended a match.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardgamefaults
      - alert: TickyardCheckpointsUnsaved
        expr: rate(tickyard_roomd_unsaved_checkpoints_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot save its rooms, so a crash would lose them."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardcheckpointsunsaved
      - alert: TickyardMovesFailing
        expr: sum by (namespace, region) (increase(tickyard_roomd_failed_moves_total[10m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Rooms fail to move between pods.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardmovesfailing

  - name: tickyard-queues
    rules:
      - alert: TickyardNoRoomForMatches
        expr: max by (namespace, region) (tickyard_matchmaker_unmet_seats) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Matches that need {{ $value }} seats have no pod to play on."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardnoroomformatches
      - alert: TickyardLongQueueWaits
        expr: |
          histogram_quantile(0.9, sum by (namespace, region, queue, le) (rate(tickyard_matchmaker_queue_wait_seconds_bucket[10m]))) > 60
          and sum by (namespace, region, queue) (increase(tickyard_matchmaker_queue_wait_seconds_count[10m])) >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A tenth of those in {{ $labels.queue }} wait over {{ $value | humanizeDuration }}."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardlongqueuewaits
      - alert: TickyardQueueLeftPaused
        expr: max by (namespace, region, queue) (tickyard_matchmaker_paused) == 1 and max by (namespace, region, queue) (tickyard_matchmaker_waiting_players) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Players wait in {{ $labels.queue }}, which is paused."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardqueueleftpaused
      - alert: TickyardWebhookFailing
        expr: sum by (namespace, region) (rate(tickyard_matchmaker_webhook_failures_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Results are not reaching the studio's webhook.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardwebhookfailing
      - alert: TickyardHookFailing
        expr: sum by (namespace, region, hook) (rate(tickyard_hook_calls_total{outcome!~"ok|refused"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The studio's {{ $labels.hook }} code keeps failing.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardhookfailing

  - name: tickyard-gateways
    rules:
      - alert: TickyardGatewayNearlyFull
        expr: tickyard_gateway_tcp_connections / tickyard_gateway_max_connections > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its connections."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardgatewaynearlyfull
      - alert: TickyardPlayersRefused
        expr: |
          sum by (namespace, region, reason) (
            rate(tickyard_gateway_drops_total{reason=~"gateway_full|unavailable|bad_origin|too_many_connections|too_many_sign_ins"}[5m])
          ) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Gateways refuse {{ $value | humanize }} requests a second as {{ $labels.reason }}."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardplayersrefused
      - alert: TickyardAdminTokensRefused
        expr: sum by (namespace, region) (rate(tickyard_admin_drops_total{reason="bad_token"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Somebody keeps calling the admin API with a wrong token.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardadmintokensrefused

  - name: tickyard-scaler
    rules:
      - alert: TickyardScalerAtMaximum
        expr: max by (namespace, region) (tickyard_scaler_at_maximum) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The fleet needs more pods than the scaler may ask for.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardscaleratmaximum
      - alert: TickyardScalerStuck
        expr: |
          max by (namespace, region) (tickyard_scaler_leader) == 0
          or max by (namespace, region) (tickyard_scaler_stale) == 1
          or sum by (namespace, region) (rate(tickyard_scaler_failures_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The fleet is not being sized to its players.
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardscalerstuck

  - name: tickyard-regions
    rules:
      - alert: TickyardRecordsStoreDown
        expr: max by (namespace, region) (tickyard_records_up) == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.region }} cannot reach the records store, so its results wait and new bans do not reach it."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardrecordsstoredown
      - alert: TickyardResultsWaiting
        expr: max by (namespace, region) (tickyard_matchmaker_outbox_oldest_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Results have waited {{ $value | humanizeDuration }} in {{ $labels.region }} for the records store."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardresultswaiting
      # A region that has lost the records store sees no other, and has its own alert.
      - alert: TickyardRegionDown
        expr: |
          max by (namespace, peer) (
            tickyard_matchmaker_region_up unless on (namespace, region) max by (namespace, region) (tickyard_records_up) == 0
          ) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Region {{ $labels.peer }} does not answer, so its players go to the others."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardregiondown
      - alert: TickyardRegionMisconfigured
        expr: max by (namespace, region) (tickyard_matchmaker_region_misconfigured) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.region }} disagrees with another region about the secret, a name or the list."
          runbook_url: https://github.com/tickyard/tickyard/blob/main/docs/runbook.md#tickyardregionmisconfigured
