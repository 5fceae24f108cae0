# Sourced by .ci/run. Makes sure that the browser tests find a Chromium on PATH.

if ! command -v chromium >/dev/null && ! command -v chromium-browser >/dev/null; then
    _as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $_as_root apt-get update -qq
    $_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium >/dev/null
fi
