# Tillgate on Postgres and Redis. Put POSTGRES_PASSWORD, TILLGATE_ADMIN_KEY and TILLGATE_SECRET in the environment or
# in .env (make each with `openssl rand -hex 32`), then run `docker compose up --build`.
name: tillgate

services:
  tillgate:
    build: .
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    # Any other setting can go in the same file.
    env_file:
      - { path: .env, required: false }
    environment:
      HOST: 0.0.0.0
      PORT: 4242
      DATABASE_URL: postgres://tillgate:${POSTGRES_PASSWORD:?is required}@postgres:5432/tillgate
      REDIS_URL: redis://redis:6379
      TILLGATE_ADMIN_KEY: ${TILLGATE_ADMIN_KEY:?is required}
      TILLGATE_SECRET: ${TILLGATE_SECRET:?is required}
      TILLGATE_PUBLIC_URL: ${TILLGATE_PUBLIC_URL:-http://127.0.0.1:4242}
      TILLGATE_SANDBOX: ${TILLGATE_SANDBOX:-0}
      TILLGATE_TRUSTED_PROXIES: ${TILLGATE_TRUSTED_PROXIES:-}
      TILLGATE_CORS_ORIGINS: ${TILLGATE_CORS_ORIGINS:-}
      TILLGATE_PRIVATE_BACKENDS: ${TILLGATE_PRIVATE_BACKENDS:-}
      LOG_LEVEL: ${LOG_LEVEL:-info}
    ports:
      - 127.0.0.1:4242:4242
    # Longer than TILLGATE_DRAIN_SECONDS.
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tillgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?is required}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tillgate]
      interval: 2s
      retries: 30

  # It keeps nothing: losing Redis loses no sale and no job.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  postgres:
