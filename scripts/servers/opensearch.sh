# shellcheck shell=bash disable=SC2154 # scripts/services sets $state.
# conda-forge's OpenSearch: one node, which takes requests of up to 1 MB so that a test can exceed that.

opensearch_version=3.5
prefix=$state/opensearch-$opensearch_version
home=$prefix/libexec/opensearch

server_install() {
  need curl curl
  if [[ ! -d $home/lib ]]; then
    has micromamba || die "OpenSearch is installed with micromamba; please install that"
    say "fetching OpenSearch $opensearch_version"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "opensearch=$opensearch_version" </dev/null 9>&-
  fi
  mkdir -p "$home/plugins" "$home/extensions"
}

server_start() {
  reserve_port http 19200
  reserve_port transport 19300
  install -d -o "$server_user" config logs tmp
  cat >config/log4j2.properties <<EOF
appender.console.type=Console
appender.console.name=console
rootLogger.level=warn
rootLogger.appenderRef.console.ref=console
EOF
  cat >config/opensearch.yml <<EOF
discovery.type: single-node
network.host: 127.0.0.1
http.port: $(port http)
transport.port: $(port transport)
http.max_content_length: 1mb
path.data: $PWD/data
path.logs: $PWD/logs
cluster.routing.allocation.disk.threshold_enabled: false
EOF
  # Its own launcher would start three more JVMs first.
  launch "$prefix/bin/java" -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.io.tmpdir="$PWD/tmp" \
    -javaagent:"$home/agent/opensearch-agent.jar" -Dlog4j2.disable.jmx=true -Dopensearch.distribution.type=tar \
    -Dopensearch.path.home="$home" -Dopensearch.path.conf="$PWD/config" -cp "$home/lib/*" org.opensearch.bootstrap.OpenSearch
}

server_answers() {
  curl --fail --silent --noproxy '*' --max-time 5 "http://127.0.0.1:$(port http)/_cluster/health?wait_for_status=yellow&timeout=2s"
}

server_exports() { print_export WEIR_TEST_OPENSEARCH "http://127.0.0.1:$(port http)"; }

server_stop() { halt TERM; }
