// Package documents is what the connectors of document stores share: queries that attributes cannot break out of,
// records in batches, and the keys of tombstones.
package documents

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk"
)

// Filled is a text of JSON, or of the MongoDB shell's looser kind, with its expressions evaluated.
type Filled struct {
	Text string
	// Quoted has the offset of each result that stands within a string, in rising order.
	Quoted []int
}

const slot = "\x00"

// Fill evaluates a property so that no result can change the text around it. Within a string a result is escaped.
// Outside of one it must be a whole value or, in a list, several.
func Fill(property sdk.Expr[string], attributes sdk.Attributes) (Filled, error) {
	var results []string
	frame, err := property.EvalQuoted(attributes, func(result string) string {
		results = append(results, result)
		return slot
	})
	if err != nil || len(results) == 0 {
		return Filled{Text: frame}, err
	}
	return fill(frame, results, strings.Contains(property.String(), "escapeJson"))
}

func fill(frame string, results []string, mayBeEscaped bool) (filled Filled, err error) {
	literals := strings.Split(frame, slot)
	if len(literals) != len(results)+1 {
		return filled, errors.New("it has a NUL character")
	}
	var text strings.Builder
	var at place
	for i, result := range results {
		text.WriteString(literals[i])
		for _, c := range []byte(literals[i]) {
			at.pass(c)
		}
		switch {
		case at.escaping:
			return filled, errors.New("a backslash stands before an expression")
		case at.quote == 0 && !at.admits(result):
			return filled, fmt.Errorf("an expression outside of quotes gave %.60q, which is not one value", result)
		case at.quote == '/':
			result = strings.ReplaceAll(regexp.QuoteMeta(result), "/", `\/`)
		case at.quote != 0:
			if result, err = escape(result, at.quote, mayBeEscaped); err != nil {
				return filled, err
			}
			filled.Quoted = append(filled.Quoted, text.Len())
		}
		text.WriteString(result)
	}
	filled.Text = text.String() + literals[len(results)]
	return filled, nil
}

func escape(result string, quote byte, mayBeEscaped bool) (string, error) {
	if mayBeEscaped {
		if plain, err := jsontext.AppendUnquote(nil, `"`+result+`"`); err == nil {
			result = string(plain)
		}
	}
	quoted, err := jsontext.AppendQuote(nil, result)
	if err != nil {
		return "", fmt.Errorf("an expression gave %.60q, which is not UTF-8 text", result)
	}
	if result = string(quoted[1 : len(quoted)-1]); quote == '\'' {
		result = strings.ReplaceAll(result, "'", `\'`)
	}
	return result, nil
}

// place is where a scan of the text stands.
type place struct {
	quote    byte // of the open string, or the slash of an open pattern
	escaping bool
	open     []byte // brackets
}

// pass moves over one byte, and reports false if that closes a bracket that is not open.
func (p *place) pass(c byte) bool {
	switch {
	case p.escaping:
		p.escaping = false
	case p.quote != 0:
		if p.escaping = c == '\\'; c == p.quote {
			p.quote = 0
		}
	case c == '"' || c == '\'' || c == '/':
		p.quote = c
	case c == '{' || c == '[' || c == '(':
		p.open = append(p.open, c)
	case c == '}' || c == ']' || c == ')':
		if len(p.open) == 0 {
			return false
		}
		p.open = p.open[:len(p.open)-1]
	}
	return true
}

// admits tells whether a result outside of a string leaves the text's structure as it was written.
func (p *place) admits(result string) bool {
	if len(p.open) == 0 {
		return true // it is the whole text
	}
	inList := p.open[len(p.open)-1] == '['
	var within place
	for _, c := range []byte(result) {
		if !within.pass(c) || c == ',' && !inList && within.quote == 0 && len(within.open) == 0 {
			return false
		}
	}
	return within.quote == 0 && len(within.open) == 0
}
