package mongodb

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/weirflow/weir/internal/kit/documents"
)

const (
	maxDocument = 16 << 20
	maxDepth    = 100
)

var (
	errTooLarge = fmt.Errorf("the document is larger than MongoDB's limit of %d MB", maxDocument>>20)
	errTooDeep  = fmt.Errorf("the document nests deeper than MongoDB's limit of %d levels", maxDepth)
)

// parser turns JSON into BSON. It also reads Extended JSON, and what the MongoDB shell takes beyond that: bare names,
// single quotes, /patterns/ and constructors such as ObjectId(...).
type parser struct {
	documents.Filled
	// truncate drops what a time has below a millisecond, which is otherwise an error.
	truncate bool

	at, depth int
	within    []string // the names that lead to the present value
}

func parseDocument(text documents.Filled, truncate bool) (bsoncore.Document, error) {
	p := parser{Filled: text, truncate: truncate}
	document, err := p.whole()
	if err != nil && !errors.Is(err, errTooLarge) {
		before := p.Text[:min(p.at, len(p.Text))]
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		err = fmt.Errorf("line %d, column %d: %w", strings.Count(before, "\n")+1, column+1, err)
	}
	return document, err
}

func (p *parser) whole() (bsoncore.Document, error) {
	if !utf8.ValidString(p.Text) {
		return nil, errors.New("the text is not UTF-8")
	}
	if p.peek() != '{' {
		return nil, p.expected("a document, which starts with {")
	}
	document, err := p.elements(make([]byte, 0, min(len(p.Text), maxDocument)+16), '}')
	switch {
	case err != nil:
		return nil, err
	case len(document) > maxDocument:
		return nil, errTooLarge
	case p.peek() != 0 || p.at < len(p.Text):
		return nil, p.expected("the end, after one document")
	}
	return document, nil
}

// peek skips white space, and returns the next byte or 0.
func (p *parser) peek() byte {
	for p.at < len(p.Text) {
		r, size := utf8.DecodeRuneInString(p.Text[p.at:])
		if !unicode.IsSpace(r) {
			return p.Text[p.at]
		}
		p.at += size
	}
	return 0
}

func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) expected(what string) error {
	if p.at >= len(p.Text) {
		return fmt.Errorf("expected %s, and the text ends", what)
	}
	return fmt.Errorf("expected %s, and found %.20q", what, p.Text[p.at:])
}

// elements reads from an opening bracket to its closing one. A list, and the arguments of a call, are numbered.
func (p *parser) elements(dst []byte, closing byte) (_ []byte, err error) {
	if p.at, p.depth = p.at+1, p.depth+1; p.depth > maxDepth {
		return nil, errTooDeep
	}
	start, dst := bsoncore.AppendDocumentStart(dst)
	for i := 0; !p.take(closing); i++ {
		name := strconv.Itoa(i)
		if closing == '}' {
			if name, err = p.name(); err != nil {
				return nil, err
			}
		}
		typeAt := len(dst)
		var kind bsoncore.Type
		p.within = append(p.within, name)
		if dst, kind, err = p.value(bsoncore.AppendHeader(dst, 0, name)); err != nil {
			return nil, err
		}
		dst[typeAt], p.within = byte(kind), p.within[:len(p.within)-1]
		if len(dst) > maxDocument+1024 { // a wrapper is longer than the value that it becomes
			return nil, errTooLarge
		}
		if !p.take(',') && p.peek() != closing {
			return nil, p.expected("a comma or " + string(closing))
		}
	}
	p.depth--
	return bsoncore.AppendDocumentEnd(dst, start)
}

func (p *parser) name() (name string, err error) {
	next, start := p.peek(), p.at
	if next == '"' || next == '\'' {
		name, err = p.quoted()
	} else if name = p.word(); name == "" {
		err = p.expected("a field's name")
	}
	switch {
	case err != nil:
		return "", err
	case strings.HasPrefix(name, "$") && p.filledWithin(start, p.at):
		return "", fmt.Errorf("an expression within quotes cannot make the operator %.40q", name)
	case strings.ContainsRune(name, 0):
		return "", errors.New("a field's name cannot hold a NUL character")
	case !p.take(':'):
		return "", p.expected("a colon")
	}
	return name, nil
}

// word reads a bare name or a number.
func (p *parser) word() string {
	rest := p.Text[p.at:]
	if end := strings.IndexFunc(rest, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("$_.+-", r)
	}); end >= 0 {
		rest = rest[:end]
	}
	p.at += len(rest)
	return rest
}

func (p *parser) filledWithin(start, end int) bool {
	i, _ := slices.BinarySearch(p.Quoted, start)
	return i < len(p.Quoted) && p.Quoted[i] < end
}

// value appends the next value, without its type.
func (p *parser) value(dst []byte) (_ []byte, kind bsoncore.Type, err error) {
	var v bsoncore.Value
	switch next, start := p.peek(), len(dst); next {
	case '[':
		dst, err = p.elements(dst, ']')
		return dst, bsoncore.TypeArray, err
	case '{':
		if dst, err = p.elements(dst, '}'); err != nil || !isWrapper(dst[start:]) {
			return dst, bsoncore.TypeEmbeddedDocument, err
		}
		v, err = p.unwrap(dst[start:])
		dst = dst[:start]
	case '"', '\'':
		text, err := p.text()
		return bsoncore.AppendString(dst, text), bsoncore.TypeString, err
	case '/':
		v, err = p.pattern()
	default:
		v, err = p.bare()
	}
	return append(dst, v.Data...), v.Type, err
}

// text reads a string that is a value. Where the server would not take it for text, no attribute may have made it.
func (p *parser) text() (string, error) {
	start := p.at
	text, err := p.quoted()
	if err != nil || !p.filledWithin(start, p.at) {
		return text, err
	}
	for _, name := range p.within {
		switch {
		case name == "$where" || name == "$code" || name == "body" && slices.Contains(p.within, "$function"):
			return "", fmt.Errorf("an expression cannot stand within the script of %s", name)
		case name == "$expr" && strings.HasPrefix(text, "$") && p.filledWithin(start, start+2) && !slices.Contains(p.within, "$literal"):
			return "", fmt.Errorf("an expression gave %.40q, which $expr would take for a field; put it in $literal", text)
		}
	}
	return text, nil
}

// delimited reads up to the next unescaped copy of the byte that it starts at, and returns what lies between.
func (p *parser) delimited() (string, error) {
	mark := p.Text[p.at]
	for end := p.at + 1; end < len(p.Text); end++ {
		switch p.Text[end] {
		case '\\':
			end++
		case mark:
			inner := p.Text[p.at+1 : end]
			p.at = end + 1
			return inner, nil
		}
	}
	return "", fmt.Errorf("this %c is never closed", mark)
}

func (p *parser) quoted() (string, error) {
	inner, err := p.delimited()
	if err != nil || !strings.Contains(inner, `\`) {
		return inner, err
	}
	standard := append(make([]byte, 0, len(inner)+8), '"')
	for i := 0; i < len(inner); i++ {
		switch c := inner[i]; {
		case c == '\\' && inner[i+1] == '\'':
		case c == '\\':
			standard, i = append(standard, c, inner[i+1]), i+1
		case c == '"' || c < ' ':
			standard = fmt.Appendf(standard, `\u%04x`, c)
		default:
			standard = append(standard, c)
		}
	}
	text, err := jsontext.AppendUnquote(nil, append(standard, '"'))
	if err != nil {
		return "", fmt.Errorf("the string %.40q has a backslash that JSON does not allow", inner)
	}
	return string(text), nil
}

func (p *parser) pattern() (bsoncore.Value, error) {
	source, err := p.delimited()
	if err == nil && source == "" {
		err = errors.New("a comment cannot stand here")
	}
	if err != nil {
		return bsoncore.Value{}, err
	}
	return regex(source, p.word())
}

func (p *parser) bare() (bsoncore.Value, error) {
	start, word := p.at, p.word()
	if word == "new" {
		p.peek()
		word = p.word()
	}
	if p.peek() == '(' {
		arguments, err := p.elements(nil, ')')
		if err != nil {
			return bsoncore.Value{}, err
		}
		return p.construct(word, arguments)
	}
	switch word {
	case "true", "false":
		return bsoncore.Value{Type: bsoncore.TypeBoolean, Data: bsoncore.AppendBoolean(nil, word == "true")}, nil
	case "null":
		return bsoncore.Value{Type: bsoncore.TypeNull}, nil
	case "undefined":
		return bsoncore.Value{Type: bsoncore.TypeUndefined}, nil
	case "MinKey", "MaxKey":
		return p.construct(word, bsoncore.BuildDocument(nil))
	case "NaN", "Infinity", "-Infinity":
		f, _ := strconv.ParseFloat(word, 64)
		return double(f), nil
	}
	if word == "" || !strings.ContainsAny(word[:1], "-0123456789") || !jsontext.Value(word).IsValid() {
		p.at = start
		return bsoncore.Value{}, p.expected("a value")
	}
	return number(word)
}
