# shellcheck shell=bash disable=SC2154 # scripts/services sets $state.
# Debian's OpenSSH, unpacked, since its package would start a daemon. Its accounts are in files of its own, through
# nss_wrapper and pam_wrapper, so the machine's are not touched. They differ in how they may sign in, and get only SFTP.

sftp_home=$state/openssh-package
sftp_users=(by-password by-prompt by-key by-both)

server_install() {
  [[ ! -x $sftp_home/usr/sbin/sshd ]] || return 0
  need ssh-keygen openssh-client
  need pgrep procps
  install_packages libwrap0
  apt-get -qq -o APT::Sandbox::User=root download openssh-server openssh-sftp-server libnss-wrapper libpam-wrapper </dev/null 9>&-
  for package in ./*.deb; do dpkg -x "$package" "$sftp_home"; done
}

server_start() {
  reserve_port sftp 12222
  local libraries user type group
  libraries=$(dirname "$sftp_home"/usr/lib/*/libnss_wrapper.so)
  group=$(id -g "$server_user")
  for type in ed25519 ecdsa rsa; do logged ssh-keygen -q -t "$type" -N '' -f "host_$type"; done
  logged ssh-keygen -q -t ed25519 -N '' -f client_key
  chown "$server_user" host_*
  for user in "${sftp_users[@]}"; do
    echo "$user:x:$(id -u "$server_user"):$group::$PWD/data:/bin/sh" >>passwd
    echo "$user:sftp-secret:sshd" >>passwords
  done
  echo "weir:x:$group:" >group
  mkdir pam
  for type in auth account session; do echo "$type required $libraries/pam_wrapper/pam_matrix.so passdb=$PWD/passwords"; done >pam/sshd
  cp pam/sshd pam/other
  # Since 9.8 it is several programs, and shuts out an address whose sign-ins fail.
  [[ ! -x $sftp_home/usr/lib/openssh/sshd-session ]] || printf '%s\n' "SshdSessionPath $sftp_home/usr/lib/openssh/sshd-session" 'PerSourcePenalties no' >>sshd_config
  [[ ! -x $sftp_home/usr/lib/openssh/sshd-auth ]] || echo "SshdAuthPath $sftp_home/usr/lib/openssh/sshd-auth" >>sshd_config
  cat >>sshd_config <<END
ListenAddress 127.0.0.1:$(port sftp)
HostKey $PWD/host_ed25519
HostKey $PWD/host_ecdsa
HostKey $PWD/host_rsa
PidFile none
AuthorizedKeysFile $PWD/client_key.pub
StrictModes no
MaxStartups 100
UsePAM yes
DisableForwarding yes
# Not internal-sftp, in which nss_wrapper would rewind a descriptor that sshd has since used for a folder.
Subsystem sftp $sftp_home/usr/lib/openssh/sftp-server
ForceCommand $sftp_home/usr/lib/openssh/sftp-server
Match User by-password
  AuthenticationMethods password
Match User by-prompt
  AuthenticationMethods keyboard-interactive
Match User by-key
  AuthenticationMethods publickey
Match User by-both
  AuthenticationMethods publickey,password
END
  launch env "LD_PRELOAD=$libraries/libnss_wrapper.so:$libraries/libpam_wrapper.so" \
    "NSS_WRAPPER_PASSWD=$PWD/passwd" "NSS_WRAPPER_GROUP=$PWD/group" PAM_WRAPPER=1 "PAM_WRAPPER_SERVICE_DIR=$PWD/pam" \
    "$sftp_home/usr/sbin/sshd" -D -e -r -f "$PWD/sshd_config"
}

server_answers() { [[ $(head -c 4 <"/dev/tcp/127.0.0.1/$(port sftp)") == SSH- ]]; }

server_exports() {
  print_export WEIR_TEST_SFTP "sftp://by-password:sftp-secret@127.0.0.1:$(port sftp)$PWD/data"
}

# Each connection has a process of its own, which would outlive the listener.
server_stop() {
  local listener connections copy
  read -r listener _ <process
  mapfile -t connections < <(pgrep -P "$listener")
  halt TERM
  ((${#connections[@]} == 0)) || kill "${connections[@]}" 2>/dev/null || true
  # pam_wrapper copies its settings for each process, to a place that cannot be chosen.
  for copy in /tmp/pam.?; do ! cmp -s "$copy/sshd" pam/sshd || rm -rf "$copy"; done
}
