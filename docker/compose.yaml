# The API, two workers, PostgreSQL and an S3 store. docs/operations.md says how to start it.
name: evenhand

x-evenhand: &evenhand
  build:
    context: ..
    dockerfile: docker/Dockerfile
  env_file: .env
  environment:
    EVENHAND_DATABASE_URL: postgresql://evenhand@postgres/evenhand
    PGPASSWORD: ${POSTGRES_PASSWORD:?put it in docker/.env}
    EVENHAND_STORAGE_URL: s3://evenhand
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_REGION: us-east-1
    AWS_ACCESS_KEY_ID: evenhand
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?put it in docker/.env}
  depends_on:
    postgres: {condition: service_healthy}
    s3: {condition: service_healthy}
  init: true
  restart: unless-stopped
  # Longer than EVENHAND_DRAIN_SECONDS.
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  api:
    <<: *evenhand
    command: [serve, --host, 0.0.0.0, --no-worker]
    # Holds the key that signs evidence. Back it up, and give any further API the same one.
    volumes: ["api:/data"]
    # For a proxy on this host that adds TLS.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as http; http.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *evenhand
    command: [worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: evenhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in docker/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=evenhand]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 gateway asks for credentials, so the rest listens on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -master.volumePreallocate=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: evenhand
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?put it in docker/.env}
    volumes: ["s3:/data"]
    healthcheck:
      # Makes the bucket if it is not there.
      test:
        - CMD-SHELL
        - >-
          ask() { echo "$$1" | weed shell -master=127.0.0.1:9333; };
          ask s3.bucket.list | grep -qw evenhand || { ask "s3.bucket.create -name evenhand"; false; }
      interval: 10s
      start_period: 90s
    restart: unless-stopped

volumes:
  api:
  postgres:
  s3:
