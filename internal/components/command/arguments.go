package command

import (
	"errors"
	"fmt"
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

// evalPath refuses an expression that climbs out of the folder written before it. One that begins the path is free.
func evalPath(property string, written sdk.Expr[string], f sdk.Attributes) (string, error) {
	form, err := blanks.Eval(written, f)
	if err != nil {
		return "", err
	}
	leading := strings.HasPrefix(form.Text, blanks.Mark)
	harmless := form.Fill(func(value string) string {
		if !leading && value != "" {
			return "x"
		}
		leading = false
		return value
	})
	path := form.String()
	if climbs(path) > climbs(harmless) {
		return "", fmt.Errorf("%q gives %.200q, which leaves its folder", property, path)
	}
	return path, nil
}

func climbs(path string) (count int) {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if part == ".." {
			count++
		}
	}
	return count
}
