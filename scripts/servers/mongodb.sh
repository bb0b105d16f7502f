# shellcheck shell=bash disable=SC2154 # scripts/services sets $state and $certs.
# conda-forge's MongoDB: one server, with fail points. TLS and a login are offered and not required.

mongodb_version=8.0
prefix=$state/mongodb-$mongodb_version

server_install() {
  [[ ! -x $prefix/bin/mongod ]] || return 0
  has micromamba || die "MongoDB is installed with micromamba; please install that"
  say "fetching MongoDB $mongodb_version"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "mongodb=$mongodb_version" </dev/null 9>&-
}

server_start() {
  reserve_port wire 17017
  give_server "$certs/server-key.pem"
  cat "$certs/server.pem" >>server-key.pem
  launch "$prefix/bin/mongod" --dbpath data --bind_ip 127.0.0.1 --port "$(port wire)" --nounixsocket --quiet \
    --wiredTigerCacheSizeGB 0.25 --setParameter enableTestCommands=1 --setParameter diagnosticDataCollectionEnabled=false \
    --tlsMode allowTLS --tlsCertificateKeyFile server-key.pem --tlsCAFile "$certs/ca.pem" \
    --tlsAllowConnectionsWithoutCertificates
}

# It listens only once it has opened its data.
server_answers() { : <"/dev/tcp/127.0.0.1/$(port wire)"; }

server_exports() { print_export WEIR_TEST_MONGODB "127.0.0.1:$(port wire)"; }

server_stop() { halt TERM; }
