package json

import (
	"errors"
	"io"
	"strings"

	"github.com/weirflow/weir/internal/formats"
)

// StripComments returns one JSON document, such as a schema, without its comments. A fault of syntax names its line.
func StripComments(document string) (string, error) {
	text, err := io.ReadAll(standardize(strings.NewReader(document), Comments))
	if err != nil {
		return "", err
	}
	var s scanner
	s.builder.options = &ReadOptions{Syntax: Lenient} // so that no reader's setting is advised
	s.reset(formats.Window{Data: text})
	if _, err := s.peek(); err != nil {
		return "", errors.New("there is no text")
	}
	if _, err = s.value(); err == nil {
		if _, end := s.peek(); end == nil {
			err = errors.New("not valid JSON: there is more after the end")
		}
	}
	if err != nil {
		pos, err := s.diagnose(err)
		return "", &placedError{s.place(pos), err}
	}
	return string(text), nil
}
