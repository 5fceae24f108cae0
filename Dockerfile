# constraints.txt pins the versions that are tested, on Python 3.11.
FROM python:3.11-slim-bookworm AS build
COPY . /src
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/sourcebook \
    && /opt/sourcebook/bin/pip install --constraint /src/constraints.txt '/src[chroma,code,postgres,pdf]'

FROM python:3.11-slim-bookworm
# safe.directory: network volumes often report another owner, and git would then refuse the vault.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --home-dir /tmp --no-create-home sourcebook \
    && install --directory --owner 1000 --group 1000 /data /data/vault /data/cache /state \
    && git config --system safe.directory /data/vault
COPY --from=build /opt/sourcebook /opt/sourcebook

# Mount volumes on these: /data may be shared between machines, /state only within one. The encoders are downloaded
# into the cache on first use. No VOLUME line, since under Kubernetes one could cover a folder of the real volume.
ENV SOURCEBOOK_VAULT=/data/vault
ENV XDG_CACHE_HOME=/data/cache
ENV SOURCEBOOK_STATE=/state
ENV PATH=/opt/sourcebook/bin:$PATH

USER 1000:1000
WORKDIR /state
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=15s --start-period=60s \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', timeout=12, trust_env=False).raise_for_status()"]
# tini reaps the processes that `git gc` leaves in the background.
ENTRYPOINT ["tini", "--"]
CMD ["sourcebook", "serve", "--host", "0.0.0.0", "--port", "8000"]
