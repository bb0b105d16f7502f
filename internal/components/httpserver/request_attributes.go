package httpserver

import (
	"cmp"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
)

// maxParameters is the largest form, or part of one, that Parameters to Attributes reads.
const maxParameters = 1 << 20

// describe gives a parcel that has been read the attributes of its request.
func (p *HandleHttpRequest) describe(received *parcel, r *http.Request) error {
	list, encoding := &received.shared, p.Charset
	list.addIfSet("mime.type", r.Header.Get("Content-Type"))
	if _, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); parameters["charset"] != "" {
		list.add("http.character.encoding", parameters["charset"])
		if named, err := charset.Lookup(parameters["charset"]); err == nil { // such as "binary", which is about the body alone
			encoding = named
		}
	}
	list.addRequestLine(r)
	query, err := decodePairs(r.URL.RawQuery, encoding)
	if err != nil {
		return err
	}
	if r.URL.RawQuery != "" {
		whole, _ := decodeText(r.URL.RawQuery, encoding) // its parts could be decoded
		list.add("http.query.string", whole)
	}
	for _, pair := range query {
		list.add("http.query.param."+pair.Name, pair.Value)
	}
	if err := p.addParameters(received, r, query, encoding); err != nil {
		return err
	}
	for _, cookie := range r.Cookies() {
		prefix := "http.cookie." + cookie.Name
		list.add(prefix+".value", cookie.Value)
		list.add(prefix+".max.age", "-1")
		list.add(prefix+".secure", "false")
	}
	for name, value := range headers(r) {
		list.add("http.headers."+name, value)
	}
	if certificate := clientCertificate(r); certificate != nil {
		list.add("http.subject.dn", distinguishedName(certificate.RawSubject))
		list.add("http.issuer.dn", distinguishedName(certificate.RawIssuer))
		list.addAlternativeNames(certificate)
	}
	return nil
}

func (list *attributes) addRequestLine(r *http.Request) {
	list.add("http.method", r.Method)
	list.add("http.protocol", r.Proto)
	list.add("http.request.uri", r.URL.EscapedPath())
	list.add("http.request.url", requestURL(r))
	list.add("http.servlet.path", r.URL.Path)
	list.add("http.context.path", "")
	list.add("http.dispatcher.type", "REQUEST")
	list.add("http.remote.host", hostOf(r.RemoteAddr))
	list.add("http.remote.addr", hostOf(r.RemoteAddr))
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok {
		list.add("http.local.name", hostOf(local.String()))
		list.add("http.local.addr", hostOf(local.String()))
	}
	asked, usualPort := url.URL{Host: r.Host}, "80"
	if tlsState(r) != nil {
		usualPort = "443"
	}
	list.add("http.server.name", asked.Hostname())
	list.add("http.server.port", cmp.Or(asked.Port(), usualPort))
	language := r.Header.Get("Accept-Language")
	language = language[:strings.IndexAny(language+",", ",;")]
	list.addIfSet("http.locale", strings.ReplaceAll(strings.TrimSpace(language), "-", "_"))
}

// addParameters looks in the query first, and then in the form.
func (p *HandleHttpRequest) addParameters(received *parcel, r *http.Request, query attributes, encoding charset.Charset) error {
	if len(p.parameters) == 0 {
		return nil
	}
	form, err := p.formFields(received, r, encoding)
	if err != nil {
		return err
	}
	all := slices.Concat(query, form)
	for _, name := range p.parameters {
		if value, found := all.Lookup(name); found {
			received.shared.add("http.param."+name, value)
		}
	}
	return nil
}

func (p *HandleHttpRequest) formFields(received *parcel, r *http.Request, encoding charset.Charset) (fields attributes, err error) {
	for _, each := range received.pieces {
		name, isPart := each.attributes.Lookup("http.multipart.name")
		isField := isPart && slices.Contains(p.parameters, name) && each.attributes.get("http.multipart.filename") == ""
		if each.size > maxParameters || !isField && mediaType(r) != "application/x-www-form-urlencoded" {
			continue
		}
		text, err := io.ReadAll(encoding.NewReader(received.content(each.span).Open()))
		if err != nil {
			return nil, notSaved(err)
		}
		if isField {
			fields.add(name, string(text))
		} else {
			fields, _ = decodePairs(string(text), encoding) // curl gives any body this type, so it may be no form
		}
	}
	return fields, nil
}

func decodePairs(query string, encoding charset.Charset) (pairs attributes, err error) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name, err = decodeText(name, encoding); err != nil {
			return nil, err
		} else if value, err = decodeText(value, encoding); err != nil {
			return nil, err
		} else if pair != "" {
			pairs.add(name, value)
		}
	}
	return pairs, nil
}

func decodeText(escaped string, encoding charset.Charset) (string, error) {
	text, err := url.QueryUnescape(escaped)
	if err != nil {
		return "", refuse(http.StatusBadRequest, "the query has an %v", err)
	}
	decoded, err := encoding.Decode([]byte(text))
	return string(decoded), err
}
