package charset

import "golang.org/x/text/encoding/ianaindex"

// Label returns the name that other programs know the character set by, such as windows-1252 for Cp1252.
func (c Charset) Label() string {
	if c.IsUTF8() {
		return c.String()
	}
	for _, index := range []*ianaindex.Index{ianaindex.MIME, ianaindex.IANA} {
		if name, err := index.Name(c.encoding); err == nil && name != "" {
			return name
		}
	}
	return c.name
}
