# The images for Lambda and AgentCore, built from the repository's root. See docs/serverless.md.
FROM python:3.11-slim-bookworm AS build
COPY . /src
RUN python -m venv /opt/sourcebook \
    && /opt/sourcebook/bin/pip install --constraint /src/constraints.txt '/src[aws,bedrock,code,pdf]'
# Only /tmp and EFS can be written later, and a cold start must not download or convert a model.
ENV XDG_CACHE_HOME=/opt/cache HF_HOME=/tmp/hub
RUN /opt/sourcebook/bin/python -c "from domain.settings import Settings; from tools.encoders.store import prepare; \
    s = Settings(); [prepare(name) for name in (s.embedder, s.reranker, s.entailer)]"
RUN /opt/sourcebook/bin/python -c "from tools.verify.units import registry; registry()"
RUN chmod -R a+rX /opt/cache

FROM python:3.11-slim-bookworm AS base
# safe.directory: EFS reports its access point's user as the owner, and git would then refuse the vault.
# gc.autoDetach: Lambda would freeze a gc in the background, with its locks held.
# compileall: this base has no bytecode, and could not keep any.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory /mnt/data/vault \
    && git config --system gc.autoDetach false \
    && python -m compileall -q /usr/local/lib/python3.11
COPY --from=build /opt /opt
# The indexes are SQLite, which a network file system corrupts, so each instance builds its own in /tmp.
ENV SOURCEBOOK_STATE=/tmp/state
ENV SOURCEBOOK_VAULT=/mnt/data/vault
ENV XDG_CACHE_HOME=/opt/cache HOME=/tmp PATH=/opt/sourcebook/bin:$PATH
USER 1000:1000
WORKDIR /opt

# It asks for no token, so run it nowhere but on AgentCore.
FROM base AS agentcore
EXPOSE 8080
CMD ["sourcebook", "agentcore", "--host", "0.0.0.0", "--no-token"]

FROM base AS lambda
ENTRYPOINT ["/opt/sourcebook/bin/python", "-m", "awslambdaric"]
CMD ["app.serverless.handlers.api"]
