package email

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	gomail "github.com/wneessen/go-mail"

	"github.com/weirflow/weir/sdk"
)

// maxWord keeps a header's lines within SMTP's 998 characters.
const maxWord = 900

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// setHeader encodes what go-mail would leave as it is: a word that is too long to fold, and text that looks encoded.
func setHeader(m *gomail.Msg, name, value string) {
	value = strings.ToValidUTF8(oneLine(value), "\uFFFD")
	if strings.Contains(value, "=?") || slices.ContainsFunc(strings.Split(value, " "), func(word string) bool { return len(word) > maxWord }) {
		var words []string
		for value != "" {
			size := min(len(value), 42)
			for size < len(value) && !utf8.RuneStart(value[size]) {
				size++
			}
			words, value = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(value[:size]))+"?="), value[size:]
		}
		value = strings.Join(words, " ")
	}
	m.SetGenHeader(gomail.Header(name), value)
}

// isReserved tells whether a header says who a letter is from or for, or how it is built.
func (p *PutEmail) isReserved(name string) bool {
	name = strings.ToLower(name)
	if name == "reply-to" { // NiFi 1 has no other way to set it
		return p.ReplyTo.IsSet() || !strings.Contains(strings.ToLower(p.HeaderNames.String()), name)
	}
	return strings.HasPrefix(name, "content-") || strings.HasPrefix(name, "resent-") ||
		slices.Contains([]string{"to", "cc", "bcc", "from", "sender", "return-path", "subject", "date", "mime-version", "x-mailer"}, name)
}

func (p *PutEmail) addAttributeHeaders(m *gomail.Msg, f *sdk.File) error {
	if p.HeaderNames == nil {
		return nil
	}
	for name, value := range f.Attributes() {
		if wanted, err := p.HeaderNames.Matches(name); err != nil {
			return err
		} else if !wanted || p.isReserved(name) {
			continue
		}
		if name == "" || len(name) > 76 || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == ':' }) {
			return fmt.Errorf("the attribute %.200q cannot be the name of a header", name)
		}
		if strings.EqualFold(name, string(gomail.HeaderMessageID)) {
			name = string(gomail.HeaderMessageID)
		}
		setHeader(m, name, value)
	}
	return nil
}
