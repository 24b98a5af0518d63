# A cloud worker and two edges, with a broker and Prometheus. docs/install.md shows how to use it.
# Nothing has credentials, so the ports are published to this machine alone.
name: nebulastream

x-daemon: &daemon
  image: nebulastream
  pull_policy: never
  restart: unless-stopped

services:
  coordinator:
    <<: *daemon
    pull_policy: build
    build: { context: .., dockerfile: docker/Dockerfile }
    command: >-
      nes-coordinator --insecure --data-dir state --listen 0.0.0.0:7420
      --http 0.0.0.0:8080 --allow-origin http://coordinator:8080
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:8080:8080"]
    volumes: ["coordinator:/data"]

  cloud:
    <<: *daemon
    command: >-
      nes-worker --insecure --data-dir state --coordinator coordinator:7420 --name cloud
      --listen 0.0.0.0:7421 --advertise cloud:7421
    depends_on: [coordinator]
    volumes: ["cloud:/data"]

  harbour:
    <<: *daemon
    command: >-
      nes-worker --insecure --data-dir state --coordinator coordinator:7420 --name harbour
      --downstream cloud
    depends_on: [coordinator]
    volumes: ["harbour:/data"]

  station:
    <<: *daemon
    command: >-
      nes-worker --insecure --data-dir state --coordinator coordinator:7420 --name station
      --downstream cloud
    depends_on: [coordinator]
    volumes: ["station:/data"]

  mosquitto:
    image: eclipse-mosquitto:2
    restart: unless-stopped
    ports: ["127.0.0.1:1883:1883"]
    volumes: ["./mosquitto.conf:/mosquitto/config/mosquitto.conf:ro", "mosquitto:/mosquitto/data"]

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus.yml:/etc/prometheus/prometheus.yml:ro"]

volumes:
  coordinator:
  cloud:
  harbour:
  station:
  mosquitto:
