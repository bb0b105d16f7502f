package httpserver

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
)

func (p *ListenHTTP) handle(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Path == p.below+"healthcheck" {
		return p.handleHealth(w, r)
	}
	hold, isHold := strings.CutPrefix(r.URL.Path, p.below+"holds/")
	if !isHold && r.URL.Path != p.path && r.URL.Path != p.below {
		return notFound()
	}
	names, err := p.authorize(r)
	switch {
	case err != nil:
		return err
	case isHold && r.Method == http.MethodDelete:
		return p.release(w, hold)
	case isHold:
		return allowOnly(w, "DELETE")
	case r.Method == http.MethodPost:
		return p.post(w, r, names)
	case r.Method != http.MethodHead:
		return allowOnly(w, "POST, HEAD")
	}
	// This is how NiFi's PostHTTP finds out what to send.
	w.Header().Set("Accept", "application/flowfile-v3,application/flowfile-v2,application/flowfile-v1,application/flowfile,*/*;q=0.8")
	w.Header().Set("Accept-Encoding", "gzip")
	w.Header().Set("X-Nifi-Transfer-Protocol-Version", "3")
	p.answer(w, http.StatusOK)
	return nil
}

func allowOnly(w http.ResponseWriter, methods string) error {
	w.Header().Set("Allow", methods)
	return refuse(http.StatusMethodNotAllowed, "only %s can be used here", methods)
}

func (p *ListenHTTP) handleHealth(w http.ResponseWriter, r *http.Request) error {
	if r.URL.Path != p.below+"healthcheck" {
		return notFound()
	} else if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return allowOnly(w, "GET, HEAD")
	}
	p.answerText(w, http.StatusOK, "OK")
	return nil
}

// authorize returns the subject and the issuer of the client's certificate.
func (p *ListenHTTP) authorize(r *http.Request) (names [2]string, err error) {
	certificate := clientCertificate(r)
	if certificate == nil {
		return [2]string{"none", "none"}, nil
	}
	names = [2]string{distinguishedName(certificate.RawSubject), distinguishedName(certificate.RawIssuer)}
	for i, pattern := range p.namePatterns() {
		if allowed, err := pattern.Value.Matches(names[i]); !allowed || err != nil {
			return names, refuse(http.StatusForbidden, "%q does not match the %s", names[i], pattern.Name)
		}
	}
	return names, nil
}

func (p *ListenHTTP) post(w http.ResponseWriter, r *http.Request, names [2]string) error {
	if err := p.inbox.refuses(); err != nil {
		return err
	}
	received := newParcel(p.env, requestURL(r))
	if err := p.describe(received, r, names); err != nil {
		return err
	}
	if strings.EqualFold(r.Header.Get("X-Prefer-Acknowledge-Uri"), "true") {
		return p.hold(w, r, received)
	}
	defer received.discard()
	if err := p.receive(w, r, received, p.inbox.put); err != nil {
		return err
	} else if err := <-received.outcome; err != nil {
		return err
	}
	p.answer(w, p.ReturnCode)
	return nil
}

func (p *ListenHTTP) describe(into *parcel, r *http.Request, names [2]string) error {
	into.shared = make(attributes, 0, 4)
	if p.Headers != nil {
		for name, value := range headers(r) {
			if wanted, err := p.Headers.Matches(name); err != nil {
				return refuse(http.StatusBadRequest, "match the header %.100q: %v", name, err)
			} else if wanted && !strings.HasPrefix(name, "restlistener.") { // a client must not say who it is
				into.shared.add(name, value)
			}
		}
	}
	into.shared.add("restlistener.remote.source.host", hostOf(r.RemoteAddr))
	into.shared.add("restlistener.request.uri", r.URL.EscapedPath())
	into.shared.add("restlistener.remote.user.dn", names[0])
	into.shared.add("restlistener.remote.issuer.dn", names[1])
	return nil
}

// receive reads the body and passes the parcel on, in one of the readers' places.
func (p *ListenHTTP) receive(w http.ResponseWriter, r *http.Request, into *parcel, pass func(*parcel)) error {
	body, err := p.body(w, r)
	if err != nil {
		return err
	} else if err := p.readers.enter(r); err != nil {
		return err
	}
	defer p.readers.leave()
	if err := p.unpack(into, r, body); err != nil {
		return err
	}
	if filename := strings.TrimSpace(r.Header.Get("Filename")); filename != "" && !isMultipart(r) {
		for i := range into.pieces {
			if own := &into.pieces[i].attributes; own.get("filename") == "" {
				own.add("filename", filename)
			}
		}
	}
	pass(into)
	return nil
}

func (p *ListenHTTP) unpack(into *parcel, r *http.Request, body io.Reader) error {
	expected := r.ContentLength
	if strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip") || strings.EqualFold(r.Header.Get("Flowfile-Gzipped"), "true") {
		inflated, err := gzip.NewReader(body)
		if err != nil {
			return err
		}
		limit, property := p.limit(r)
		body, expected = &bounded{from: inflated, limit: limit, property: property}, -1
	}
	if version := packageVersion(r); version != 0 {
		return into.readPackage(version, body)
	}
	if err := p.read(into, r, body, expected); err != nil || p.Reader == nil || isMultipart(r) {
		return err
	}
	return into.rewrite(r.Context(), p.Reader, p.Writer)
}

// hold answers with the address that the sender must DELETE for the FlowFiles to enter the flow.
func (p *ListenHTTP) hold(w http.ResponseWriter, r *http.Request, received *parcel) error {
	client, id := r.RemoteAddr, ""
	err := p.receive(w, r, received, func(*parcel) {})
	if err == nil {
		id, err = p.holds.add(received, p.HoldTime, func() {
			p.complaints.Warn("dropped a request that its sender did not confirm in time", "client", client)
		})
	}
	if err != nil {
		received.discard()
		return err
	}
	location := p.below + "holds/" + id
	w.Header().Set("Location", location)
	w.Header().Set("X-Location-Uri-Intent", "flowfile-hold")
	p.answerText(w, http.StatusSeeOther, location)
	return nil
}

func (p *ListenHTTP) release(w http.ResponseWriter, id string) error {
	if err := p.inbox.refuses(); err != nil {
		return err
	}
	held := p.holds.take(id)
	if held == nil {
		return refuse(http.StatusNotFound, "nothing is held under this id; send it again")
	}
	defer held.discard()
	p.inbox.put(held)
	if err := <-held.outcome; err != nil {
		return err
	}
	p.answer(w, http.StatusOK)
	return nil
}
