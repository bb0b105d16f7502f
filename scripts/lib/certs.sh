# shellcheck shell=bash
# A throw-away certificate authority for the test servers and their clients.

# make_certs FOLDER writes ca.pem, server.pem, server-key.pem, client.pem and client-key.pem, once.
make_certs() {
  [[ ! -d $1 ]] || return 0
  need openssl openssl
  local draft=$1.draft
  rm -rf "$draft"
  mkdir "$draft"
  new_cert "$draft" ca "Weir test CA" -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
  local signed=(-CA "$draft/ca.pem" -CAkey "$draft/ca-key.pem" -addext basicConstraints=CA:FALSE)
  new_cert "$draft" server localhost "${signed[@]}" \
    -addext extendedKeyUsage=serverAuth -addext subjectAltName=DNS:localhost,IP:127.0.0.1
  new_cert "$draft" client weir "${signed[@]}" -addext extendedKeyUsage=clientAuth
  rm "$draft/ca-key.pem"
  mv "$draft" "$1"
}

new_cert() {
  local path=$1/$2 output
  output=$(openssl req -config /dev/null -x509 -newkey rsa:2048 -noenc -days 3650 -subj "/CN=$3" \
    -keyout "$path-key.pem" -out "$path.pem" "${@:4}" 2>&1) || die "could not make $path.pem: $output"
}
