# shellcheck shell=bash
# Sourced by .ci/run. Puts Claude Code, the Codex CLI and the MCP Inspector on PATH; `install_assistants` fetches them.
# They come first on PATH, since the tests' scripted model is written for these versions.

_assistants="${XDG_CACHE_HOME:-$HOME/.cache}/sourcebook-ci/assistants"
export PATH="$_assistants/node_modules/.bin:$PATH"

install_assistants() {
    npm install --silent --no-audit --no-fund --prefer-offline --prefix "$_assistants" \
        @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @modelcontextprotocol/inspector-cli@0.15.0
}
