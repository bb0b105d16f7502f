package httpserver

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

// clientCertificate returns nil if the client showed none.
func clientCertificate(r *http.Request) *x509.Certificate {
	if state := tlsState(r); state != nil && len(state.PeerCertificates) > 0 {
		return state.PeerCertificates[0]
	}
	return nil
}

// distinguishedName writes a certificate's subject or issuer as RFC 1779 does, which users' patterns expect from NiFi.
func distinguishedName(raw []byte) string {
	var sequence pkix.RDNSequence
	_, _ = asn1.Unmarshal(raw, &sequence) // the handshake has parsed it
	var names []string
	for _, set := range slices.Backward(sequence) {
		var members []string
		for _, member := range set {
			members = append(members, keyword(member.Type.String())+"="+quoted(fmt.Sprint(member.Value)))
		}
		names = append(names, strings.Join(members, " + "))
	}
	return strings.Join(names, ", ")
}

func keyword(oid string) string {
	if known, ok := map[string]string{
		"2.5.4.3": "CN", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.9": "STREET", "2.5.4.10": "O", "2.5.4.11": "OU",
		"0.9.2342.19200300.100.1.1": "UID", "0.9.2342.19200300.100.1.25": "DC",
	}[oid]; ok {
		return known
	}
	return "OID." + oid
}

// quoted keeps a value from passing for several names.
func quoted(value string) string {
	if !strings.ContainsAny(value, ",+=\n<>#;\\\"") && !strings.Contains(value, "  ") && strings.Trim(value, " ") == value {
		return value
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
}

// addAlternativeNames adds those that are text or an address, each under its place in the certificate.
func (list *attributes) addAlternativeNames(certificate *x509.Certificate) {
	var names []asn1.RawValue
	for _, extension := range certificate.Extensions {
		if extension.Id.String() == "2.5.29.17" {
			_, _ = asn1.Unmarshal(extension.Value, &names) // the handshake has parsed it
		}
	}
	for i, name := range names {
		kind, value := map[int]string{1: "rfc822Name", 2: "dNSName", 4: "directoryName", 6: "uniformResourceIdentifier", 7: "iPAddress"}[name.Tag], string(name.Bytes)
		switch kind {
		case "":
			continue
		case "directoryName":
			value = distinguishedName(name.Bytes)
		case "iPAddress":
			value = net.IP(name.Bytes).String()
		}
		list.add(fmt.Sprintf("http.certificate.sans.%d.nameType", i), kind)
		list.add(fmt.Sprintf("http.certificate.sans.%d.name", i), value)
	}
}
