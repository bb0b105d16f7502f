package format

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// keyLine finds the key in nifi.properties, or in the bootstrap.conf of either MiNiFi. Such a line may be continued.
var keyLine = regexp.MustCompile(`(?m)^[ \t]*nifi\.(?:(?:minifi\.)?sensitive\.props|bootstrap\.sensitive\.properties)\.key(\.protected)?[ \t]*[=:][ \t]*((?:\\\n|\\.|[^\\\n])*)`)

// KeyIn returns the sensitive-properties key in a file's text: the key alone, or NiFi's settings. The key of those may
// be empty, which stands for NiFi's default.
func KeyIn(text string) (string, error) {
	settings := keyLine.FindAllStringSubmatch(text, -1)
	if settings == nil {
		switch key := strings.TrimSpace(text); {
		case key == "":
			return "", errors.New("it is empty")
		case strings.Contains(key, "\n") || propertyKey.MatchString(key):
			return "", errors.New("it has neither a key alone, nor a line nifi.sensitive.props.key=")
		default:
			return key, nil
		}
	}
	var key string
	for _, setting := range settings {
		switch value := strings.TrimSpace(setting[2]); {
		case setting[1] != "" && value != "":
			return "", errors.New("the key in it is itself encrypted (nifi.sensitive.props.key.protected); give a file with the plain key")
		case setting[1] != "":
		case strings.Contains(setting[0], "nifi.bootstrap."): // the C++ agent has no escapes
			key = value
		default:
			key = strings.TrimSpace(unescapeJava(setting[2]))
		}
	}
	return key, nil
}

var javaEscape = regexp.MustCompile(`(?:\\u[[:xdigit:]]{4})+|\\\n[ \t]*|\\.`)

func unescapeJava(value string) string {
	return javaEscape.ReplaceAllStringFunc(value, func(escape string) string {
		switch c := escape[1]; {
		case c == '\n':
			return ""
		case c == 'u' && len(escape) > 2:
			var units []uint16
			for _, digits := range strings.Split(escape, `\u`)[1:] {
				unit, _ := strconv.ParseUint(digits, 16, 16) // the pattern has checked it
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		case strings.IndexByte("tnrf", c) >= 0:
			return string("\t\n\r\f"[strings.IndexByte("tnrf", c)])
		}
		return escape[1:]
	})
}
