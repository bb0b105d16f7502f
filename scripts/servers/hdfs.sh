# shellcheck shell=bash disable=SC2154 # scripts/services sets $state and $scripts.
# Hadoop's mini cluster: two name nodes of one name service, and two data nodes. HdfsCluster.java runs it.

hadoop_version=3.4.2
jars=$state/hadoop-$hadoop_version-jars

server_install() {
  need curl curl
  need javac default-jdk-headless
  [[ ! -d $jars ]] || return 0
  say "fetching Hadoop $hadoop_version"
  fetch_jars "$jars" "org.apache.hadoop:hadoop-client-minicluster:$hadoop_version" org.slf4j:slf4j-simple:1.7.36 \
    org.mockito:mockito-core:4.11.0 org.lz4:lz4-java:1.8.0
}

server_start() {
  reserve_port first 18020
  reserve_port second 18120
  reserve_port control 18220
  logged javac -proc:none -cp "$jars/*" -d classes "$scripts/servers/HdfsCluster.java"
  launch java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$PWD/classes:$jars/*" \
    HdfsCluster "$PWD/data/cluster" "$(port first)" "$(port second)" "$(port control)"
}

server_answers() { curl --fail --silent --max-time 5 --noproxy '*' "http://127.0.0.1:$(port control)/ready"; }

server_exports() {
  print_export WEIR_TEST_HDFS "127.0.0.1:$(port first),127.0.0.1:$(port second)"
  print_export WEIR_TEST_HDFS_CONTROL "127.0.0.1:$(port control)"
}

server_stop() { halt TERM; }
