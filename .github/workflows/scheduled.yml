name: scheduled
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  prove:
    strategy:
      fail-fast: false
      matrix:
        target: [mutants, variants, fuzz]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make ${{ matrix.target }}
  soak:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The private daemon needs root.
      - run: sudo env "PATH=$PATH" make soak
  engines:
    strategy:
      fail-fast: false
      matrix:
        engine: [docker-overlay2, docker-containerd, podman-5]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: sudo apt-get update && sudo apt-get install -y debootstrap debian-archive-keyring
      - run: sudo env "PATH=$PATH" make e2e-engines ENGINES=${{ matrix.engine }} REPORTS=reports
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.engine }}
          path: reports
