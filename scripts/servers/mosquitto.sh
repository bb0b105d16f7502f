# shellcheck shell=bash disable=SC2154 # scripts/services sets $state and $certs.
# Debian's Mosquitto, unpacked, since its package would start a daemon. It wants a sign-in, and keeps its sessions across a stop.

mosquitto_home=$state/mosquitto-package

server_install() {
  [[ ! -x $mosquitto_home/usr/sbin/mosquitto ]] || return 0
  install_packages libcjson1 libmosquitto1 libcap2 libdlt2 libwrap0
  apt-get -qq -o APT::Sandbox::User=root download mosquitto </dev/null 9>&-
  dpkg -x mosquitto_*.deb "$mosquitto_home"
}

server_start() {
  reserve_port plain 11883
  reserve_port tls 18883
  reserve_port websocket 18083
  give_server "$certs/server-key.pem"
  echo weir:mqtt-secret >passwords
  logged "$mosquitto_home/usr/bin/mosquitto_passwd" -U passwords
  cat >access <<END
user weir
topic readwrite #
topic deny forbidden/#
END
  cat >mosquitto.conf <<END
persistence true
persistence_location $PWD/data/
password_file $PWD/passwords
acl_file $PWD/access
max_queued_messages 100000
max_packet_size 4194304
set_tcp_nodelay true
listener $(port plain) 127.0.0.1
listener $(port tls) 127.0.0.1
certfile $certs/server.pem
keyfile $PWD/server-key.pem
listener $(port websocket) 127.0.0.1
protocol websockets
socket_domain ipv4
END
  launch "$mosquitto_home/usr/sbin/mosquitto" -c "$PWD/mosquitto.conf"
}

server_answers() { (: <>"/dev/tcp/127.0.0.1/$(port plain)") && (: <>"/dev/tcp/127.0.0.1/$(port websocket)"); }

server_exports() {
  print_export WEIR_TEST_MQTT "tcp://weir:mqtt-secret@127.0.0.1:$(port plain)"
  print_export WEIR_TEST_MQTT_TLS "ssl://127.0.0.1:$(port tls)"
  print_export WEIR_TEST_MQTT_WEBSOCKET "ws://127.0.0.1:$(port websocket)"
}

server_stop() { halt TERM; }
