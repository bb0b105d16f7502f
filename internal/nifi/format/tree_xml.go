package format

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// parseXML reads a document. It stops at the root element if accept refuses that, however large the rest is.
func parseXML(text string, accept func(root string) error) (*node, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	document := &node{}
	open := []*node{document}
	var spent budget
	var value []byte
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) && document.children != nil {
			return document.children[0], nil
		}
		if err != nil {
			return nil, xmlError(err, text, line)
		}
		parent := open[len(open)-1]
		switch t := token.(type) {
		case xml.Directive:
			if strings.HasPrefix(strings.ToLower(string(t)), "doctype html") {
				return nil, cmp.Or(accept("html"), errUnrelated)
			}
			return nil, errorAt(line, "this XML has a DOCTYPE or an entity, as no flow from NiFi does; Weir does not read those")
		case xml.CharData:
			if parent == document && len(bytes.TrimSpace(t)) > 0 {
				return nil, errorAt(line, "there is text outside the XML; remove it")
			}
			value = append(value, t...)
		case xml.EndElement:
			if parent.leaf = parent.children == nil; parent.leaf || len(bytes.TrimSpace(value)) > 0 {
				parent.value = string(value)
			}
			open, value = open[:len(open)-1], value[:0]
		case xml.StartElement:
			if parent == document {
				if document.children != nil {
					return nil, errorAt(line, "a second document starts here; a file holds one")
				}
				if err := accept(t.Name.Local); err != nil {
					return nil, err
				}
			}
			spent.values += len(t.Attr)
			if err := spent.spend(line, len(open)); err != nil {
				return nil, err
			}
			child := element(t, line)
			parent.children = append(parent.children, child)
			open, value = append(open, child), value[:0]
		}
	}
}

func element(t xml.StartElement, line int) *node {
	n := &node{key: t.Name.Local, line: int32(line)}
	for _, a := range t.Attr {
		if a.Name.Space == "" && a.Name.Local != "xmlns" {
			n.children = append(n.children, &node{key: a.Name.Local, value: a.Value, leaf: true, line: n.line})
		}
	}
	return n
}

func xmlError(err error, text string, line int) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), ok && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return cutOff(text)
	case ok:
		return errorAt(syntax.Line, "the XML is broken: %.200s", syntax.Msg)
	}
	return errorAt(line, "the XML is broken: %.200s", err.Error())
}
