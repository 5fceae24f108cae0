# shellcheck shell=bash
# Installs from Debian what the tests need and the machine lacks: Chromium, the sandbox for experiments, and ip.

_missing=()
command -v chromium >/dev/null || command -v chromium-browser >/dev/null || _missing+=(chromium)
command -v bwrap >/dev/null || _missing+=(bubblewrap libseccomp2)
command -v ip >/dev/null || _missing+=(iproute2)

if [ ${#_missing[@]} -gt 0 ]; then
    _as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $_as_root apt-get update -qq
    $_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${_missing[@]}" >/dev/null
fi
