package email

import (
	"errors"
	"net/mail"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/kit/mailer"
)

// options are the settings of JavaMail that Weir has.
type options struct {
	tls, optionalTLS    bool
	connect, idle       time.Duration
	hello, envelopeFrom string
	mechanisms          []string
}

func (o *options) set(name, value string) (err error) {
	switch name {
	case "mail.smtp.ssl.enable":
		o.tls, err = flag(value)
	case "mail.smtp.starttls.required":
		o.optionalTLS, err = flag(value)
		o.optionalTLS = !o.optionalTLS
	case "mail.smtp.connectiontimeout":
		o.connect, err = millis(value)
	case "mail.smtp.timeout", "mail.smtp.writetimeout":
		var limit time.Duration
		limit, err = millis(value)
		o.idle = max(o.idle, limit)
	case "mail.smtp.localhost":
		o.hello = value
	case "mail.smtp.from":
		address, err := mail.ParseAddress(value)
		if err != nil {
			return errors.New("must be one address")
		}
		o.envelopeFrom = bare(address)
	case "mail.smtp.auth.mechanisms":
		o.mechanisms = strings.Fields(strings.ToUpper(value))
		if known := append(mailer.Mechanisms(), "XOAUTH2"); slices.ContainsFunc(o.mechanisms, func(m string) bool { return !slices.Contains(known, m) }) {
			return errors.New("takes only " + strings.Join(known, ", "))
		}
	case "mail.smtp.ssl.checkserveridentity":
		if !strings.EqualFold(value, "true") {
			return errors.New("must be true, since Weir always checks the server's name")
		}
	default:
		return errors.New(`is not one of the JavaMail settings that Weir has; trust and versions of TLS belong to the "SSL Context Service"`)
	}
	return err
}

func flag(value string) (bool, error) {
	if !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
		return false, errors.New("must be true or false")
	}
	return strings.EqualFold(value, "true"), nil
}

func millis(value string) (time.Duration, error) {
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil || n <= 0 {
		return 0, errors.New("must be a positive number of milliseconds")
	}
	return time.Duration(n) * time.Millisecond, nil
}
