# docs/reference/deployment.md explains this file and the .env that it needs.
name: tagrec

x-site: &site
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    DATABASE_URL: postgresql://tagrec:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/tagrec
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    TAGREC_URL: ${TAGREC_URL:?set it in .env}
    TAGREC_PROXIES: ${TAGREC_PROXIES:-1}
  volumes: ["data:/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *site
    # Loopback only: forwarded headers are believed, so nobody but the proxy may connect.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
      start_period: 60s

  worker:
    <<: *site
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    user: postgres
    environment:
      POSTGRES_USER: tagrec
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tagrec]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    # Nothing is saved: the database records what is still to do.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]

volumes:
  data:
  database:
