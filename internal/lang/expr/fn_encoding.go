package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/lang/java"
)

var encodingFunctions = map[string]function{
	"urlEncode":    mapText(null, func(s string) string { return javaFormEncoding.Replace(url.QueryEscape(s)) }),
	"urlDecode":    decoding(null, url.QueryUnescape),
	"base64Encode": mapText(null, func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
	"base64Decode": decoding(null, decodeBase64),

	"escapeJson":    mapText(emptyText, escapeJSON),
	"escapeCsv":     mapText(emptyText, escapeCSV),
	"escapeXml":     mapText(emptyText, escapeXML),
	"escapeHtml3":   mapText(emptyText, html3.escape),
	"escapeHtml4":   mapText(emptyText, html4.escape),
	"unescapeJson":  decoding(emptyText, unescapeJSON),
	"unescapeCsv":   mapText(emptyText, unescapeCSV),
	"unescapeXml":   mapText(emptyText, xmlEntities.unescape),
	"unescapeHtml3": mapText(emptyText, html3.unescape),
	"unescapeHtml4": mapText(emptyText, html4.unescape),

	"hash":  on(textKind, textKind).gives(textKind, compiling(findDigest, null, nil, digest)),
	"UUID3": nameBasedUUID(uuid.NewMD5),
	"UUID5": nameBasedUUID(uuid.NewSHA1),
}

var javaFormEncoding = strings.NewReplacer("~", "%7E", "%2A", "*")

// decoding turns bytes that are not UTF-8 into U+FFFD, as Java does.
func decoding(ifNull value, decode func(string) (string, error)) function {
	return on(textKind).gives(textKind, unlessNull(ifNull, func(s, _, _ value) (value, error) {
		decoded, err := decode(s.text)
		if !utf8.ValidString(decoded) {
			decoded = string([]rune(decoded))
		}
		return text(decoded), err
	}))
}

func decodeBase64(s string) (string, error) {
	encoding := base64.RawStdEncoding
	if strings.Contains(s, "=") {
		encoding = base64.StdEncoding
	}
	decoded, err := encoding.DecodeString(s)
	return string(decoded), err
}

type digester func(message []byte) []byte

var digests = map[string]digester{
	"MD2": md2Sum, "MD5": sum(md5.New), "SHA": sum(sha1.New), "SHA-1": sum(sha1.New),
	"SHA-224": sum(sha256.New224), "SHA-256": sum(sha256.New), "SHA-384": sum(sha512.New384), "SHA-512": sum(sha512.New),
	"SHA-512/224": sum(sha512.New512_224), "SHA-512/256": sum(sha512.New512_256),
	"SHA3-224": sum(sha3.New224), "SHA3-256": sum(sha3.New256), "SHA3-384": sum(sha3.New384), "SHA3-512": sum(sha3.New512),
}

func sum[H hash.Hash](newHash func() H) digester {
	return func(message []byte) []byte {
		h := hash.Hash(newHash())
		h.Write(message)
		return h.Sum(nil)
	}
}

func findDigest(name string) (digester, error) {
	name = strings.ToUpper(name)
	if d, ok := digests[strings.Replace(name, "SHA", "SHA-", 1)]; ok { // Java also takes SHA256.
		return d, nil
	}
	return named("hash algorithm", digests)(name)
}

func digest(s value, d digester, _ value) (value, error) {
	return text(hex.EncodeToString(d([]byte(s.text)))), nil
}

func nameBasedUUID(derive func(namespace uuid.UUID, name []byte) uuid.UUID) function {
	return on(textKind, textKind).gives(textKind, unlessNull(null, func(name, id, _ value) (value, error) {
		namespace := uuid.Nil
		if !id.isNull() {
			var err error
			if namespace, err = uuid.Parse(id.text); err != nil {
				return null, fmt.Errorf("the namespace %s is not a UUID", java.Excerpt(id.text))
			}
		}
		return text(derive(namespace, []byte(name.text)).String()), nil
	}))
}
