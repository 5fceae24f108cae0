# shellcheck shell=bash
# Sourced by .ci/run. Installs axe-core, for the test of every screen's accessibility, and exports TEST_AXE_SCRIPT.

_axe="${XDG_CACHE_HOME:-$HOME/.cache}/sourcebook-ci/axe"
export TEST_AXE_SCRIPT="$_axe/node_modules/axe-core/axe.min.js"
[ -f "$TEST_AXE_SCRIPT" ] || npm install --silent --no-audit --no-fund --prefix "$_axe" axe-core@4.11
