package syslog

import (
	"strconv"
	"strings"
)

// A header is the start of a message in the form of RFC 3164 or RFC 5424. All after the host is the body.
type header struct {
	priority, version, timestamp, host, body string
}

func (h header) facilityAndSeverity() (facility, severity string) {
	priority, _ := strconv.Atoi(h.priority) // it is digits
	return strconv.Itoa(priority / 8), strconv.Itoa(priority % 8)
}

// parse leaves the timestamp or the host empty where the message has "-".
func parse(message string) (h header, valid bool) {
	text := cursor(strings.TrimSuffix(strings.TrimSuffix(message, "\n"), "\r"))
	if text.shape("<") == "" {
		return h, false
	}
	if h.priority = text.digits(3); h.priority == "" || text.shape(">") == "" {
		return h, false
	}
	if text.peek("9999-") == "" {
		h.version = text.digits(1)
	}
	text.shape(" ")
	if text.shape("-") == "" {
		if h.timestamp = text.timestamp(); h.timestamp == "" {
			return h, false
		}
	}
	if text.shape(" ") == "" {
		return h, false
	}
	if h.host = text.host(); h.host == "" || text.shape(" ") == "" {
		return h, false
	}
	if h.body = string(text); h.host == "-" {
		h.host = ""
	}
	return h, true
}

// A cursor is the rest of a text. Its methods return what they take, or "" and take nothing.
type cursor string

func (c *cursor) take(n int) string {
	taken := string((*c)[:n])
	*c = (*c)[n:]
	return taken
}

// shape takes text of a form in which 9 stands for a digit, A for a capital, a for a small letter, and a space for any blank.
func (c *cursor) shape(form string) string { return c.take(len(c.peek(form))) }

func (c *cursor) peek(form string) string {
	if len(*c) < len(form) {
		return ""
	}
	for i := range len(form) {
		b := (*c)[i]
		switch {
		case isDigit(b):
			b = '9'
		case b == '\t':
			b = ' '
		case form[i] == 'A' && b >= 'A' && b <= 'Z', form[i] == 'a' && b >= 'a' && b <= 'z':
			b = form[i]
		}
		if b != form[i] {
			return ""
		}
	}
	return string((*c)[:len(form)])
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func (c *cursor) digits(most int) string {
	n := 0
	for n < min(most, len(*c)) && isDigit((*c)[n]) {
		n++
	}
	return c.take(n)
}

func (c *cursor) timestamp() string {
	for _, form := range [...]string{"Aaa 99 99:99:99", "Aaa  9 99:99:99", "Aaa 9 99:99:99", "Aaa  99 99:99:99"} {
		if stamp := c.shape(form); stamp != "" {
			return stamp
		}
	}
	rest := *c
	if rest.shape("9999-99-99T99:99:99") == "" {
		return ""
	}
	if rest.peek(".9") != "" {
		rest.shape(".")
		rest.digits(9)
	}
	for _, zone := range [...]string{"Z", "+99:99", "-99:99"} {
		if rest.shape(zone) != "" {
			break
		}
	}
	return c.take(len(*c) - len(rest))
}

func (c *cursor) host() string {
	n := strings.IndexFunc(string(*c), func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("_.@-:()|", r)
	})
	return c.take(max(n, 0))
}
