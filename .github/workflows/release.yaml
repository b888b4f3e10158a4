name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/check.yaml

  publish:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x # go.mod names the oldest patch release that works
          check-latest: true
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: azure/setup-helm@v4
        with:
          version: v4.2.0
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: .ci/release "$GITHUB_REF_NAME" "ghcr.io/${GITHUB_REPOSITORY,,}" "$RUNNER_TEMP/release"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "$RUNNER_TEMP"/release/*
        env:
          GH_TOKEN: ${{ github.token }}
