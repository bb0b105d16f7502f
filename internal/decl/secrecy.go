package decl

import (
	"regexp"
	"slices"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)pass(word|wd|phrase)|(^|[^a-z])(pwd|pass)$|secret|token$|(api|access|private|account)[ ._-]?key$|` +
		`credentials?$|authorization$|jaas[ ._-]?config$|keystore\.key$|(auth|subscription|functions|application)[_-]key$|(^|[:_-])(cookie|auth)$`)
	// aboutSecret are last words that make a name say something about a secret, and not hold one.
	aboutSecret = regexp.MustCompile(`(?i)[ ._-](file|filename|path|name|field|column|attribute|type|length|service|provider|url|id)$|` +
		`^(allow|use|enable|disconnect)`)
	// markedSecret is how NiFi's pools mark a user-named property.
	markedSecret   = regexp.MustCompile(`^SENSITIVE\.`)
	connectionName = regexp.MustCompile(`(?i)\b(ur[li]s?|connection string|http hosts|endpoint override)\b`)
)

func soundsSecret(name string) bool {
	return markedSecret.MatchString(name) || secretName.MatchString(name) && !aboutSecret.MatchString(name)
}

// SecretNames returns soundsSecret as a regular expression of JavaScript, in which case must not count.
func SecretNames() string {
	bare := func(r *regexp.Regexp) string { return strings.TrimPrefix(r.String(), "(?i)") }
	return bare(markedSecret) + "|^(?!.*(" + bare(aboutSecret) + ")).*(" + bare(secretName) + ")"
}

// Secrecy is how much of a property's value is secret.
type Secrecy uint8

// The secrecies.
const (
	Public     Secrecy = iota // it may be written into data or logs
	Connection                // it is a URL or an option for a connection, perhaps with a password in it
	Secret
)

// Secrecy tells how secret the property is that was written under a name. If c is nil or has no such property, as after
// a slip of the keyboard, it goes by the name.
func (c *Component) Secrecy(name string) Secrecy {
	if c == nil {
		return guess(soundsSecret(name))
	}
	switch p := c.Property(name); {
	case p != nil && (p.Sensitive || p.Unsupported != "" && p.Default == "" && soundsSecret(p.Name)):
		return Secret
	case p != nil && p.Expression != Attributes && connectionName.MatchString(p.Name):
		return Connection
	case p != nil:
		return Public
	case c.Dynamic != nil && c.Dynamic.Sensitive:
		return Secret
	case c.Dynamic != nil && !c.Dynamic.Credentials && !slices.ContainsFunc(c.Properties, func(p *Property) bool { return p.Sensitive }):
		return Public // and spares the search for a misspelling
	}
	if nearest := c.nearest(name); nearest != nil && nearest.Sensitive {
		return Secret
	} else if c.Dynamic != nil && !c.Dynamic.Credentials {
		return Public
	}
	return guess(soundsSecret(name))
}

// IsPublicURL tells whether a property is a URL that is worked out for each FlowFile. It may be written into data, so it
// can have no stored secret, and Weir's own components refuse a password in it.
func (c *Component) IsPublicURL(name string) bool {
	if c == nil || c.Plugin != nil {
		return false
	}
	p := c.Property(name)
	return p != nil && p.Expression == Attributes && connectionName.MatchString(p.Name)
}

func guess(secret bool) Secrecy {
	if secret {
		return Secret
	}
	return Connection
}
