package xml

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
)

const maxPathBytes = 16 << 10

// Path is an XPath, and a property type. It is safe for concurrent use.
type Path struct {
	written string
	// An xpath.Expr keeps state while it is evaluated, so each Read compiles this again. That is cheap beside parsing.
	source string
}

// pathToken finds what package xpath lacks, and steps over quoted text.
var pathToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|\*:[\pL_][\pL\pN_.-]*|\bprocessing-instruction\s*\(|\bnamespace\s*::`)
})

// UnmarshalText compiles text into p.
func (p *Path) UnmarshalText(text []byte) (err error) {
	if len(text) > maxPathBytes {
		return fmt.Errorf("the XPath is longer than the limit of %d KB", maxPathBytes>>10)
	}
	p.written = strings.TrimSpace(string(text))
	p.source = pathToken().ReplaceAllStringFunc(p.written, func(token string) string {
		switch token[0] {
		case '*':
			return "*[local-name()='" + token[len("*:"):] + "']"
		case 'p', 'n':
			err = errors.New("an XPath cannot select processing instructions or namespace nodes")
		}
		return token
	})
	if err != nil {
		return err
	}
	// Package xpath stops in silence at what it cannot parse, unless it still waits for a bracket.
	for _, source := range []string{p.source, "(" + p.source + ")"} {
		if _, err := xpath.Compile(source); err != nil {
			return fmt.Errorf("%.100q is not an XPath 1.0 expression: %.200s", p.written, err.Error())
		}
	}
	return nil
}

// String returns the path as it was written.
func (p *Path) String() string { return p.written }

// Result is what a Path gives.
type Result struct {
	// Text is the result as XPath's string() gives it: for nodes, the text of the first in the document.
	Text    string
	IsNodes bool
	Count   int

	doc   *Document
	first int32
}

// Read evaluates the path.
func (p *Path) Read(ctx context.Context, doc *Document) (result Result, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case stopped:
			err = fault.error
		default: // which is how package xpath reports a value of the wrong type
			err = fmt.Errorf("%v", fault)
		}
	}()
	compiled, err := xpath.Compile(p.source)
	if err != nil {
		return result, err
	}
	switch v := compiled.Evaluate(&navigator{walk: &walk{Document: doc, ctx: ctx}}).(type) {
	case *xpath.NodeIterator:
		return doc.gather(v), nil
	case float64:
		return Result{Text: formatNumber(v)}, nil
	case nil:
		return Result{}, nil
	default:
		return Result{Text: fmt.Sprint(v)}, nil
	}
}

// gather goes through nodes that may come in any order, and more than once.
func (d *Document) gather(nodes *xpath.NodeIterator) Result {
	result, seen := Result{IsNodes: true, doc: d, first: math.MaxInt32}, make([]bool, len(d.nodes))
	for nodes.MoveNext() {
		if at := nodes.Current().(*navigator).at; !seen[at] {
			seen[at], result.first = true, min(result.first, at)
			result.Count++
		}
	}
	if result.Count > 0 {
		result.Text = strings.Clone(d.value(result.first)) // or it would keep all the document's text alive
	}
	return result
}

func formatNumber(n float64) string {
	if n == 0 {
		return "0" // without a sign
	}
	return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(n, 'f', -1, 64))
}

// WriteNode writes the first node: an element as a document of its own, and any other as its text.
func (r Result) WriteNode(to io.Writer) error {
	if kind := r.doc.nodes[r.first].kind; kind == xpath.ElementNode || kind == xpath.RootNode {
		return r.doc.writeElement(to, r.first)
	}
	_, err := io.WriteString(to, r.Text)
	return err
}
