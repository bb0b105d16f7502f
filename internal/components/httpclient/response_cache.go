package httpclient

import (
	"bytes"
	"cmp"
	"container/list"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// responseCache is a private cache by RFC 9111, in memory. It guesses no lifetime: without one from the server, it
// asks each time whether its copy still holds. A nil one keeps nothing.
type responseCache struct {
	limit int64

	mu     sync.Mutex
	size   int64
	byURL  map[string]*list.Element
	recent list.List // of *cached, the last used first
}

// cached never changes once it is stored.
type cached struct {
	url string
	// asked is compared whole, and not by Vary, so that one FlowFile's key never gets the answer to another's.
	asked         header
	message, peer string
	header        header
	body          []byte
	freshUntil    time.Time
}

func newResponseCache(limit int64) *responseCache {
	return &responseCache{limit: limit, byURL: map[string]*list.Element{}}
}

// send answers r from the cache, or through fetch.
func (c *responseCache) send(r *request, fetch func(header) (*reply, error)) (*reply, error) {
	if c == nil {
		return fetch(r.header)
	}
	key := r.url.String()
	if r.method != http.MethodGet || len(r.header.only("If-None-Match", "If-Modified-Since", "Range", "Cache-Control", "Pragma")) > 0 {
		if !isAmong(r.method, "GET", "HEAD", "OPTIONS") {
			c.replace(key, nil)
		}
		return fetch(r.header)
	}
	asked, h := r.header.without("Date"), r.header
	old := c.find(key, asked)
	if old != nil && time.Now().Before(old.freshUntil) {
		return old.reply(), nil
	} else if old != nil {
		h = h.otherwise("If-None-Match", old.header.get("ETag")).otherwise("If-Modified-Since", old.header.get("Last-Modified"))
	}
	answer, err := fetch(h)
	switch {
	case err != nil:
		return nil, err
	case old != nil && answer.status == http.StatusNotModified:
		answer.close()
		renewed := old.renewed(answer.header)
		c.replace(key, renewed)
		return renewed.reply(), nil
	case answer.status == http.StatusOK:
		c.replace(key, nil)
		c.keep(answer, &cached{url: key, asked: asked, message: answer.message, peer: answer.peer, header: answer.header, freshUntil: freshUntil(answer.header)})
	}
	return answer, nil
}

// keep stores a reply once its body has been read to the end.
func (c *responseCache) keep(answer *reply, entry *cached) {
	h, body, keeping := answer.header, answer.body, true
	useful := cmp.Or(h.get("ETag"), h.get("Last-Modified")) != "" || time.Now().Before(entry.freshUntil)
	if _, forbidden := directive(h, "no-store"); forbidden || !useful || strings.Contains(h.get("Vary"), "*") {
		return
	}
	answer.body = readerFunc(func(p []byte) (int, error) {
		n, err := body.Read(p)
		if keeping = keeping && int64(len(entry.body)+n) <= c.limit; !keeping {
			return n, err
		}
		if entry.body = append(entry.body, p[:n]...); errors.Is(err, io.EOF) {
			c.replace(entry.url, entry)
			keeping = false
		}
		return n, err
	})
}

func (c *responseCache) find(key string, asked header) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	place := c.byURL[key]
	if place == nil || !slices.Equal(place.Value.(*cached).asked, asked) {
		return nil
	}
	c.recent.MoveToFront(place)
	return place.Value.(*cached)
}

// replace forgets what is under key, and stores entry unless that is nil.
func (c *responseCache) replace(key string, entry *cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if place := c.byURL[key]; place != nil {
		c.remove(place)
	}
	if entry == nil || entry.weight() > c.limit {
		return
	}
	c.byURL[key], c.size = c.recent.PushFront(entry), c.size+entry.weight()
	for c.size > c.limit {
		c.remove(c.recent.Back())
	}
}

func (c *responseCache) remove(place *list.Element) {
	entry := c.recent.Remove(place).(*cached)
	c.size -= entry.weight()
	delete(c.byURL, entry.url)
}

func (c *cached) weight() int64 {
	size := len(c.url) + len(c.body)
	for _, field := range slices.Concat(c.asked, c.header) {
		size += len(field.Name) + len(field.Value)
	}
	return int64(size)
}

func (c *cached) reply() *reply {
	return &reply{status: http.StatusOK, message: c.message, header: c.header, peer: c.peer, body: bytes.NewReader(c.body), close: func() {}}
}

// renewed returns a copy with the fields of a 304, but for those that describe the body.
func (c *cached) renewed(news header) *cached {
	next := *c
	next.header = c.header.without("Age")
	for _, field := range news.without("Content-Length", "Content-Encoding", "Content-Type", "Transfer-Encoding") {
		next.header = next.header.without(field.Name).with(field.Name, field.Value)
	}
	next.freshUntil = freshUntil(next.header)
	return &next
}

// freshUntil is for a reply that has just come.
func freshUntil(h header) time.Time {
	seconds := func(text string) time.Duration {
		n, _ := strconv.ParseUint(text, 10, 31) // what is no number counts as 0
		return time.Duration(n) * time.Second
	}
	now := time.Now()
	if _, has := directive(h, "no-cache"); has {
		return now
	}
	if age, has := directive(h, "max-age"); has {
		return now.Add(seconds(age) - seconds(h.get("Age")))
	}
	expires, err := http.ParseTime(h.get("Expires"))
	if date, dateErr := http.ParseTime(h.get("Date")); err == nil && dateErr == nil {
		return now.Add(expires.Sub(date) - seconds(h.get("Age")))
	}
	return expires
}

func directive(h header, name string) (value string, found bool) {
	for each := range strings.SplitSeq(h.get("Cache-Control"), ",") {
		if key, value, _ := strings.Cut(strings.TrimSpace(each), "="); strings.EqualFold(key, name) {
			return strings.Trim(value, `"`), true
		}
	}
	return "", false
}
