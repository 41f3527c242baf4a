# NATS, Postgres and each service apart. docs/deploy.md says what goes in .env and in deploy/env/.
name: onedoor

x-nats: &nats-url
  NATS_URL: nats://onedoor:${NATS_PASSWORD:?put it in .env, made with "openssl rand -hex 24"}@nats:4222
x-database: &database-url
  DATABASE_URL: postgres://onedoor:${POSTGRES_PASSWORD:?put it in .env, made with "openssl rand -hex 24"}@postgres:5432/onedoor
x-root-key: &root-key
  ONEDOOR_SECRET: ${ONEDOOR_SECRET:?put it in .env, made with "openssl rand -hex 24", and keep a copy}

x-common-env: &common-env { path: deploy/env/common.env, required: false }
x-platforms-env: &platforms-env { path: deploy/env/platforms.env, required: false }

x-service: &service
  image: onedoor
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["./deploy/config:/config:ro"]
  depends_on: [nats, postgres]
  env_file: [*common-env]
  environment:
    <<: [*nats-url, *database-url, *root-key]
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:4400/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s
    start_period: 30s

services:
  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [--config, /etc/nats/onedoor.conf]
    environment:
      # NATS parses the value, and without quotes would take one that starts with a digit for a number.
      NATS_PASSWORD: '"${NATS_PASSWORD}"'
    volumes: ["./deploy/nats.conf:/etc/nats/onedoor.conf:ro", "nats:/data"]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: onedoor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    # Over TCP, since the server that sets up a new volume listens only on its socket.
    healthcheck: { test: [CMD, pg_isready, --host=127.0.0.1, --username=onedoor], interval: 5s, start_period: 30s }

  # Sends the config's definitions, and ends. "docker compose run --rm apply COMMAND" runs any other command.
  apply:
    <<: *service
    build: .
    command: [apply]
    restart: on-failure
    healthcheck: { disable: true }

  web:
    <<: *service
    command: [serve, web, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    ports: ["127.0.0.1:4400:4400"]
    env_file: [*common-env, { path: deploy/env/web.env, required: false }]

  ingress-slack:
    <<: *service
    command: [serve, ingress-slack, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    ports: ["127.0.0.1:4401:4400"]
    env_file: [*common-env, { path: deploy/env/ingress-slack.env, required: false }]
    environment:
      <<: [*nats-url, *root-key]

  ingress-gchat:
    <<: *service
    command: [serve, ingress-gchat, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    ports: ["127.0.0.1:4402:4400"]
    env_file: [*common-env, { path: deploy/env/ingress-gchat.env, required: false }]
    environment:
      <<: [*nats-url, *root-key]

  coordinator:
    <<: *service
    command: [serve, coordinator, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    environment:
      <<: [*nats-url, *database-url]

  runner:
    <<: *service
    command: [serve, runner, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    env_file: [*common-env, *platforms-env, { path: deploy/env/runner.env, required: false }]

  scheduler:
    <<: *service
    command: [serve, scheduler, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    env_file: [*common-env, *platforms-env]

  channel-provisioner:
    <<: *service
    command: [serve, channel-provisioner, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    env_file: [*common-env, *platforms-env]

  outbox:
    <<: *service
    command: [serve, outbox, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
    env_file: [*common-env, *platforms-env, { path: deploy/env/outbox.env, required: false }]

volumes:
  nats:
  postgres:
