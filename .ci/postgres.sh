# Sourced by .ci/run. Starts a private PostgreSQL on a free loopback port, exports TEST_POSTGRES_URL,
# and defines stop_postgres and crash_postgres (which starts it again).

_postgres_bin() { ls -d /usr/lib/postgresql/*/bin 2>/dev/null | sort -V | tail -n 1 || true; }

if [ ! -x "$(_postgres_bin)/initdb" ]; then
    _as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $_as_root apt-get update -qq
    $_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends postgresql >/dev/null
fi

_postgres_home=$(mktemp -d /tmp/sourcebook-postgres.XXXXXX)
_postgres_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
_as_postgres="env -C $_postgres_home"
if [ "$(id -u)" = 0 ]; then  # the server refuses to run as root
    chown postgres "$_postgres_home"
    _as_postgres="$_as_postgres $(command -v runuser || echo /usr/sbin/runuser) -u postgres --"
fi
_pg_ctl="$_as_postgres $(_postgres_bin)/pg_ctl --silent --wait -D $_postgres_home/data -l $_postgres_home/log"

$_as_postgres "$(_postgres_bin)/initdb" -D "$_postgres_home/data" -U postgres -A trust -E UTF8 --locale=C --no-sync >/dev/null
cat >>"$_postgres_home/data/postgresql.conf" <<CONF
listen_addresses = '127.0.0.1'
port = $_postgres_port
unix_socket_directories = ''
max_connections = 300
fsync = off
CONF
$_pg_ctl start

export TEST_POSTGRES_URL="postgresql://postgres@127.0.0.1:$_postgres_port/postgres"

crash_postgres() { $_pg_ctl -m immediate restart; }

stop_postgres() {
    $_pg_ctl -m immediate stop
    rm -rf "$_postgres_home"
}
