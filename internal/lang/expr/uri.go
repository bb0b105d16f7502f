package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/lang/java"
)

// The punctuation that each part of a URI may hold as it is, by RFC 2396.
const (
	uriUnreserved = "-_.!~*'()"
	uriUserInfo   = uriUnreserved + ";:&=+$,"
	uriPath       = uriUserInfo + "@/"
	uriQuery      = uriPath + "?[]"
)

var (
	uriScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*$`)
	uriHost   = regexp.MustCompile(`^(([a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?(\.|$))+|\[[[:xdigit:]:.]+(%[\w.]+)?\])$`)
)

// getURI is the constructor of java.net.URI that takes seven parts.
func getURI(c *call) (evaluator, error) {
	return func(s scope) (value, error) {
		var parts [7]value
		if err := evalAll(s, c.args, parts[:]); err != nil {
			return null, err
		}
		scheme, path, query, fragment := parts[0], parts[4], parts[5], parts[6]
		uri, err := uriAuthority(parts[1], parts[2], parts[3])
		switch {
		case err != nil:
			return null, err
		case (uri != "" || !scheme.isNull()) && path.text != "" && path.text[0] != '/':
			return null, errors.New("the path must start with /")
		case scheme.isNull():
		case !uriScheme.MatchString(scheme.text):
			return null, fmt.Errorf("%s is not a scheme", java.Excerpt(scheme.text))
		case uri == "" && path.text == "" && query.isNull():
			return null, errors.New("a scheme needs a host or a path")
		default:
			uri = scheme.text + ":" + uri
		}
		uri += quoteURI(path.text, uriPath)
		if !query.isNull() {
			uri += "?" + quoteURI(query.text, uriQuery)
		}
		if !fragment.isNull() {
			uri += "#" + quoteURI(fragment.text, uriQuery)
		}
		return text(uri), nil
	}, nil
}

func uriAuthority(user, host, port value) (string, error) {
	number, err := strconv.ParseInt(port.text, 10, 32)
	if err != nil || number < -1 {
		return "", fmt.Errorf("the port is %s, and must be a number, or -1 for none", java.Excerpt(port.String()))
	}
	if host.isNull() {
		return "", nil
	}
	authority := host.text
	if strings.Contains(authority, ":") && authority[0] != '[' {
		authority = "[" + authority + "]"
	}
	if !uriHost.MatchString(authority) {
		return "", fmt.Errorf("%s is not a host", java.Excerpt(host.text))
	}
	if !user.isNull() {
		authority = quoteURI(user.text, uriUserInfo) + "@" + authority
	}
	if number >= 0 {
		authority += ":" + strconv.FormatInt(number, 10)
	}
	return "//" + authority, nil
}

// quoteURI leaves visible characters outside ASCII as they are, as Java does.
func quoteURI(s, punctuation string) string {
	var out []byte
	for _, r := range s {
		visible := r > unicode.MaxASCII && !unicode.IsControl(r) && !unicode.Is(unicode.Z, r)
		if visible || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(punctuation, r) {
			out = append(out, string(r)...)
			continue
		}
		for _, b := range []byte(string(r)) {
			out = fmt.Appendf(out, "%%%02X", b)
		}
	}
	return string(out)
}
