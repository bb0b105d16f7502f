# shellcheck shell=bash disable=SC2154 # scripts/services sets $certs.
# Debian's MariaDB, with a row binlog. TLS is offered and not required.

# The "core" packages hold the programs without a system-wide service.
server_install() {
  need mariadbd mariadb-server-core
  need mariadb mariadb-client-core
}

server_start() {
  reserve_port sql 13306
  give_server "$certs/server-key.pem"
  cat >my.cnf <<EOF
[mariadbd]
datadir=$PWD/data
tmpdir=/tmp
socket=mariadb.sock
bind-address=127.0.0.1
port=$(port sql)
skip-name-resolve
max-connections=500
character-set-server=utf8mb4
innodb-buffer-pool-size=512M

server-id=1
log-bin=binlog
binlog-format=ROW
max-binlog-size=256M
binlog-expire-logs-seconds=3600

ssl-ca=$certs/ca.pem
ssl-cert=$certs/server.pem
ssl-key=$PWD/server-key.pem
EOF
  logged as_server env TMPDIR=/tmp mariadb-install-db --no-defaults --datadir="$PWD/data" \
    --auth-root-authentication-method=normal --skip-test-db --skip-name-resolve
  launch mariadbd --defaults-file="$PWD/my.cnf"
}

server_answers() { mariadb --no-defaults --connect-timeout=2 -h 127.0.0.1 -P "$(port sql)" -u root --password= -e 'SELECT 1'; }

server_exports() { print_export WEIR_TEST_MARIADB "mysql://root@127.0.0.1:$(port sql)/"; }

server_stop() { halt TERM; }
