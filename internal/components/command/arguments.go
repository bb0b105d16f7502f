package command

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/kit/blanks"
	"github.com/weirflow/weir/sdk"
)

// delimiter is the character between arguments.
type delimiter rune

func (d *delimiter) UnmarshalText(text []byte) error {
	r, size := utf8.DecodeRune(text)
	if size == 0 || size < len(text) || r == utf8.RuneError || r == 0 {
		return errors.New("must be one character")
	}
	*d = delimiter(r)
	return nil
}

// split cuts text at each delimiter, tab and line break outside double quotes, and removes the quotes.
func (d delimiter) split(text string) []string {
	var (
		arguments []string
		current   strings.Builder
		quoted    bool
	)
	for _, r := range text {
		switch separates := r == rune(d) || r == '\t' || r == '\r' || r == '\n'; {
		case separates && !quoted:
			arguments = append(arguments, current.String())
			current.Reset()
		case r == '"' && !separates:
			quoted = !quoted
		default:
			current.WriteRune(r)
		}
	}
	return append(arguments, current.String())
}

// arguments splits the text that the flow's author wrote, and only then puts in what its expressions gave.
func (d delimiter) arguments(written sdk.Expr[string], f sdk.Attributes) (list []string, joined string, err error) {
	form, err := blanks.Eval(written, f)
	if err != nil {
		return nil, "", err
	}
	if joined = form.String(); strings.TrimSpace(joined) == "" {
		return nil, joined, nil
	}
	for _, part := range form.Split(d.split) {
		list = append(list, part.String())
	}
	return list, joined, nil
}
