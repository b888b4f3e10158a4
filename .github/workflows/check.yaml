name: check

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  code:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: golang:1.26-bookworm
      options: --privileged # the browser tests make network namespaces
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the tests build the released commit
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run --no-cluster # .ci/testcluster needs cgroup v1, so the next job uses kind

  systems:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x # go.mod names the oldest patch release that works
          check-latest: true
      - run: .ci/archives v0.0.0 "$RUNNER_TEMP/archives" # it compiles for each system

  kubernetes:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x # go.mod names the oldest patch release that works
          check-latest: true
      - uses: azure/setup-helm@v4
        with:
          version: v4.2.0
      - uses: helm/kind-action@v1
        with:
          cluster_name: kind
          config: helm/examples/kind-cluster.yaml
      - run: TICKYARD_TEST_KUBECONFIG="$HOME/.kube/config" go test -tags e2e ./e2e/kube -timeout 30m -v
        env:
          TICKYARD_TEST_LOAD: kind load image-archive
