# shellcheck shell=bash disable=SC2154 # scripts/services sets $state and $certs.
# conda-forge's MySQL, since Debian has none. TLS is offered and not required.

mysql_version=8.4
programs=$state/mysql-$mysql_version/bin

server_install() {
  [[ ! -x $programs/mysqld || ! -x $programs/mysql ]] || return 0
  has micromamba || die "MySQL is installed with micromamba; please install that"
  say "fetching MySQL $mysql_version"
  micromamba create --yes --quiet --prefix "${programs%/bin}" --channel conda-forge \
    "mysql-server=$mysql_version" "mysql-client=$mysql_version" </dev/null 9>&-
}

server_start() {
  reserve_port sql 13406
  give_server "$certs/server-key.pem"
  cat >my.cnf <<EOF
[mysqld]
datadir=$PWD/data
tmpdir=/tmp
socket=mysql.sock
mysqlx=OFF
bind-address=127.0.0.1
port=$(port sql)
max-connections=500
innodb-buffer-pool-size=512M

max-binlog-size=256M
binlog-expire-logs-seconds=3600

ssl-ca=$certs/ca.pem
ssl-cert=$certs/server.pem
ssl-key=$PWD/server-key.pem
EOF
  logged as_server "$programs/mysqld" --defaults-file="$PWD/my.cnf" --initialize-insecure
  launch "$programs/mysqld" --defaults-file="$PWD/my.cnf"
}

server_answers() { "$programs/mysql" --no-defaults --connect-timeout=2 -h 127.0.0.1 -P "$(port sql)" -u root -e 'SELECT 1'; }

server_exports() { print_export WEIR_TEST_MYSQL "mysql://root@127.0.0.1:$(port sql)/"; }

server_stop() { halt TERM; }
