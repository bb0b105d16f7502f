package email

import (
	"errors"
	"fmt"
	"net/mail"
	"strings"

	"github.com/weirflow/weir/internal/kit/blanks"
	"github.com/weirflow/weir/sdk"
)

const maxAddresses = 1000

// splitList cuts at each comma and semicolon outside quotes, brackets and comments.
func splitList(text string) (parts []string) {
	var start int
	var closer byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case closer != 0 && c == '\\':
			i++
		case closer != 0 && c == closer:
			closer = 0
		case closer != 0:
		case c == '"' || c == '<' || c == '(':
			closer = `">)`[strings.IndexByte(`"<(`, c)]
		case c == ',' || c == ';':
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// addresses evaluates a list. The flow's author decides how many places it has, and an expression only fills one,
// unless lists says that it may stand for several.
func addresses(property string, written sdk.Expr[string], f sdk.Attributes, lists bool) (all []*mail.Address, err error) {
	form, err := blanks.Eval(written, f)
	if err != nil {
		return nil, err
	}
	for _, place := range form.Split(splitList) {
		places := []blanks.Form{place}
		if strings.TrimSpace(place.Text) == blanks.Mark {
			places = nil
			for _, text := range splitList(place.String()) {
				if strings.TrimSpace(text) != "" {
					places = append(places, blanks.Form{Text: text})
				}
			}
			if len(places) > 1 && !lists {
				return nil, fmt.Errorf(`%q: an expression gives %d addresses; set "Address Lists in Expressions" to allow that`, property, len(places))
			}
		}
		for _, place := range places {
			if strings.TrimSpace(place.String()) == "" {
				continue
			}
			address, err := parse(place)
			if err != nil {
				return nil, fmt.Errorf("%q: %.200q is not an address: %w", property, strings.TrimSpace(place.String()), err)
			}
			if all = append(all, address); len(all) > maxAddresses {
				return nil, fmt.Errorf("%q has more than %d addresses", property, maxAddresses)
			}
		}
	}
	return all, nil
}

// parse takes an expression before the angle bracket as part of the name, and any other as part of the address.
func parse(place blanks.Form) (*mail.Address, error) {
	if len(place.Values) == 0 {
		return mail.ParseAddress(strings.TrimSpace(place.Text))
	}
	parts := place.Split(func(text string) []string {
		at := max(strings.LastIndexByte(text, '<'), 0)
		return []string{strings.Trim(text[:at], `" `), text[at:]}
	})
	name, mailbox := parts[0], parts[1]
	syntax := "<>()[],;:\\\"% \t\r\n!" // % and ! route mail on
	if strings.Contains(mailbox.Text, "@") {
		syntax += "@"
	}
	if strings.ContainsAny(strings.Join(mailbox.Values, ""), syntax) {
		return nil, errors.New("an expression would change where it leads")
	}
	address, err := mail.ParseAddress(strings.TrimSpace(mailbox.String()))
	if err == nil && name.Text != "" {
		address.Name = oneLine(name.String())
	}
	return address, err
}

// bare is an address as SMTP takes it.
func bare(a *mail.Address) string { return (&mail.Address{Address: a.Address}).String() }
