# shellcheck shell=bash
# Source this file. `start_ollama` serves a tiny model on a free loopback port and exports TEST_OLLAMA_URL;
# `stop_ollama` ends that server, and is safe to call at any time (as from a trap).

OLLAMA_CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/sourcebook-ci"
OLLAMA_PYTHON="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.venv/bin/python"
OLLAMA_PID=""

install_ollama() {
    [ -x "$OLLAMA_CACHE/ollama/bin/ollama" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "The Ollama test installs its server with micromamba, which is not on PATH. Install micromamba," \
            "or set TEST_OLLAMA_URL to a server that has a model named smollm2-test." >&2
        return 1
    fi
    micromamba create --yes --quiet --prefix "$OLLAMA_CACHE/ollama" --override-channels -c conda-forge 'ollama=*=cpu*'
}

# Ollama imports safetensors without their chat template, so the Modelfile gives it.
# One thread, because several spin while they wait for each other, and crawl on a busy machine.
import_test_model() {
    local folder="$OLLAMA_CACHE/smollm2"
    "$OLLAMA_PYTHON" - "$folder" <<'PYTHON' || return
import sys
from huggingface_hub import snapshot_download

files = ["model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=sys.argv[1], allow_patterns=files)
PYTHON
    cat >"$folder/Modelfile" <<'MODELFILE'
FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
MODELFILE
    (cd "$folder" && test_ollama create smollm2-test >>"$OLLAMA_CACHE/import.log" 2>&1) && return
    echo "Ollama could not import the test model. See $OLLAMA_CACHE/import.log." >&2
    return 1
}

test_ollama() {
    HOME="$OLLAMA_CACHE" OLLAMA_HOST="$TEST_OLLAMA_URL" "$OLLAMA_CACHE/ollama/bin/ollama" "$@"
}

start_ollama() {
    [ -n "${TEST_OLLAMA_URL:-}" ] && return
    mkdir -p "$OLLAMA_CACHE"
    install_ollama || return
    local port
    port=$("$OLLAMA_PYTHON" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    export TEST_OLLAMA_URL="http://127.0.0.1:$port"
    # Its own HOME keeps its key and models out of the developer's ~/.ollama.
    HOME="$OLLAMA_CACHE" OLLAMA_MODELS="$OLLAMA_CACHE/models" OLLAMA_HOST="$TEST_OLLAMA_URL" OLLAMA_NO_CLOUD=1 \
        "$OLLAMA_CACHE/ollama/bin/ollama" serve >"$OLLAMA_CACHE/server.log" 2>&1 &
    OLLAMA_PID=$!
    for _ in $(seq 120); do
        if test_ollama list >/dev/null 2>&1; then
            test_ollama show smollm2-test >/dev/null 2>&1 || import_test_model
            return
        fi
        sleep 0.5
    done
    echo "Ollama did not start. See $OLLAMA_CACHE/server.log." >&2
    return 1
}

stop_ollama() {
    [ -n "$OLLAMA_PID" ] || return 0
    kill "$OLLAMA_PID" 2>/dev/null || true
    wait "$OLLAMA_PID" 2>/dev/null || true
    OLLAMA_PID=""
    unset TEST_OLLAMA_URL
}
