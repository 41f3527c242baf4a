name: CI

on:
  push: { branches: [main] }
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian 13 packages a NATS that is recent enough.
    container:
      image: node:${{ matrix.node }}-trixie
      options: --init
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix: { node: [20, 24] }
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends postgresql nats-server kubectl docker-compose
      - run: .ci/run
      - if: matrix.node == 24
        run: npm run cluster

  containers:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: npm run test:containers

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: for name in NATS_PASSWORD POSTGRES_PASSWORD ONEDOOR_SECRET; do echo "$name=$(openssl rand -hex 24)"; done > .env
      - run: docker compose build && docker compose up --detach
      - run: timeout 120 sh -c 'until docker compose exec -T web onedoor ask hello | grep "You said"; do sleep 2; done'
      - run: docker compose exec -T web onedoor sign-in
      - run: mkdir backups && docker compose run --rm -T --user "$(id -u)" --volume "$PWD/backups:/backups" apply export /backups/onedoor.jsonl.gz
      - if: failure()
        run: docker compose logs
