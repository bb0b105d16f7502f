# shellcheck shell=bash disable=SC2154 # scripts/services sets $state and $certs.
# conda-forge's SeaweedFS, as an S3 server. It checks every signature, and lets nobody in without one.

seaweedfs_version=4.18
weed=$state/seaweedfs-$seaweedfs_version/bin/weed

server_install() {
  need curl curl
  [[ ! -x $weed ]] || return 0
  has micromamba || die "SeaweedFS is installed with micromamba; please install that"
  say "fetching SeaweedFS $seaweedfs_version"
  micromamba create --yes --quiet --prefix "${weed%/bin/weed}" --channel conda-forge "seaweedfs=$seaweedfs_version" </dev/null 9>&-
}

write_identities() {
  cat >identities.json <<END
{"identities": [
  {"name": "weir", "credentials": [{"accessKey": "weir-key", "secretKey": "weir-s3-secret"}], "actions": ["Admin", "Read", "List", "Tagging", "Write"]},
  {"name": "reader", "credentials": [{"accessKey": "reader-key", "secretKey": "reader-s3-secret"}], "actions": ["Read", "List"]},
  {"name": "anonymous", "actions": ["Read:weir-public", "List:weir-public"]}
]}
END
}

server_start() {
  local part flags=() first=19600
  for part in master volume filer s3; do
    reserve_port "$part" $((first += 40))
    reserve_port "$part-grpc" $((first + 20))
    flags+=("-$part.port=$(port "$part")" "-$part.port.grpc=$(port "$part-grpc")")
  done
  reserve_port tls 19800
  give_server "$certs/server.pem" "$certs/server-key.pem"
  write_identities
  launch env GOMEMLIMIT=512MiB WEED_MASTER_VOLUME_GROWTH_COPY_1=1 \
    "$weed" -logtostderr server -dir="$PWD/data" -ip=127.0.0.1 -ip.bind=127.0.0.1 "${flags[@]}" \
    -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 \
    -volume.max=2000 -volume.preStopSeconds=0 -filer.localSocket="$PWD/data/filer.sock" \
    -s3 -s3.config="$PWD/identities.json" -s3.localSocket="$PWD/data/s3.sock" -s3.port.iceberg=0 \
    -s3.port.https="$(port tls)" -s3.cert.file="$PWD/server.pem" -s3.key.file="$PWD/server-key.pem"
}

# After a restart the gateway answers 15 seconds before anything can be stored, so the filer is given a file too.
server_answers() {
  local curl=(curl --fail --silent --max-time 5 --noproxy '*')
  "${curl[@]}" "http://127.0.0.1:$(port s3)/healthz" && "${curl[@]}" --upload-file identities.json "http://127.0.0.1:$(port filer)/probe"
}

server_exports() {
  print_export WEIR_TEST_S3 "http://weir-key:weir-s3-secret@127.0.0.1:$(port s3)"
  print_export WEIR_TEST_S3_TLS "https://127.0.0.1:$(port tls)"
}

# Asked politely, it waits half a minute for its own streams to end. It loses nothing that it has answered for.
server_stop() { halt KILL; }
