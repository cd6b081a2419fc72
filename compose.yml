# The App with PostgreSQL and two workers. docs/app.md has the steps.
name: assayer

x-app: &app
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  # Any other setting: a model and its key, quotas, allowed hosts.
  env_file:
    - path: .env
      required: false
  environment: &environment
    ASSAYER_ENV_FILE: /credentials/app.env
    DATABASE_URL: postgres://assayer:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env, with letters and digits only}@database/assayer
  depends_on:
    database:
      condition: service_healthy

services:
  # Answers webhooks and serves run pages. It runs no repository's code, and so keeps Docker's own confinement.
  server:
    <<: *app
    command: [serve]
    environment:
      <<: *environment
      ASSAYER_JOBS: "0"
    # Put a proxy that speaks HTTPS in front of it.
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["credentials:/credentials:ro"]

  worker:
    <<: *app
    command: [worker]
    # bubblewrap makes namespaces and mounts /proc, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes: ["credentials:/credentials:ro", "caches:/data"]
    deploy:
      replicas: 2

  database:
    image: postgres:17-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: assayer
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=assayer]
      interval: 5s
      retries: 20

  # Once, before the rest: docker compose run --rm --service-ports setup
  setup:
    build: .
    profiles: [setup]
    command: [setup]
    env_file:
      - path: .env
        required: false
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["credentials:/data"]

volumes:
  credentials:
  caches:
  database:
