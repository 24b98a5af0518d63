# From the checkout's root: docker build -f docker/Dockerfile -t nebulastream .
FROM debian:12-slim AS build
# npm needs them, and the scripts install no recommended packages.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates
COPY . /source
RUN --mount=type=cache,target=/root/.cache /source/scripts/package

FROM debian:12-slim
RUN --mount=from=build,source=/source/build/packages,target=/packages \
    apt-get update && \
    apt-get install -y /packages/nebulastream_*.deb /packages/nebulastream-worker_*.deb && \
    rm -r /var/lib/apt/lists/* && \
    useradd --uid 7420 --user-group nebulastream && \
    install -d -o nebulastream -g nebulastream /data
USER 7420:7420
WORKDIR /data
CMD ["nebuli"]
