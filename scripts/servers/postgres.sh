# shellcheck shell=bash disable=SC2154 # scripts/services sets $certs.
# Debian's PostgreSQL. TLS is offered and not required.

# Debian keeps the server's programs off the PATH, in one folder a version.
programs() { dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)"; }

server_install() {
  need "$(programs)/initdb" postgresql
  need psql postgresql-client
}

server_start() {
  reserve_port sql 15432
  give_server "$certs/server-key.pem"
  # --no-sync spares only the flush of the new, empty cluster. The server syncs as usual.
  logged as_server "$(programs)/initdb" --pgdata=data --username=postgres --auth=trust \
    --encoding=UTF8 --locale=C.UTF-8 --no-sync
  cat >>data/postgresql.conf <<EOF
listen_addresses = '127.0.0.1'
port = $(port sql)
unix_socket_directories = ''
max_connections = 300
ssl = on
ssl_ca_file = '$certs/ca.pem'
ssl_cert_file = '$certs/server.pem'
ssl_key_file = '$PWD/server-key.pem'
EOF
  launch "$(programs)/postgres" -D "$PWD/data"
}

server_answers() { "$(programs)/pg_isready" -h 127.0.0.1 -p "$(port sql)" -U postgres; }

server_exports() { print_export WEIR_TEST_POSTGRES "postgres://postgres@127.0.0.1:$(port sql)/postgres"; }

# TERM would wait for every client to leave.
server_stop() { halt INT; }
