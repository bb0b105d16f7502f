package sqlselect

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// constant returns nil if no literal comes next.
func (p *parser) constant() *Expr {
	t := p.peek()
	switch {
	case t.kind == number:
		p.next++
		return literal(t.at, p.number(t))
	case t.kind == text:
		p.next++
		return literal(t.at, record.String(t.text))
	case p.take("NULL"):
		return literal(t.at, record.Value{})
	case p.take("TRUE"), p.take("FALSE"):
		return literal(t.at, record.Bool(t.key == "TRUE"))
	case p.ahead(1).kind != text:
		return nil
	case p.take("X"):
		data, err := hex.DecodeString(p.advance().text)
		if err != nil {
			p.failAt(t.at, "X'...' must hold pairs of hexadecimal digits")
		}
		return literal(t.at, record.Bytes(data))
	case p.takeAny("N", "_UTF8", "_UTF16") != "": // Calcite needs these for text beyond Latin-1
		return literal(t.at, record.String(p.advance().text))
	case p.takeAny("DATE", "TIME", "TIMESTAMP") != "":
		e := call(t.at, "CAST", literal(t.at, record.String(p.advance().text)))
		e.Word = t.key
		return e
	}
	return nil
}

func (p *parser) number(t token) record.Value {
	if strings.ContainsAny(t.text, "eE") {
		f, err := strconv.ParseFloat(t.text, 64)
		if err != nil {
			p.failAt(t.at, "%s is too large for a DOUBLE", t)
		}
		return record.Float(f, 64)
	}
	if n, err := strconv.ParseInt(t.text, 10, 64); err == nil {
		return record.Int(n)
	}
	whole, fraction, _ := strings.Cut(t.text, ".")
	return record.Decimal(strings.TrimSuffix(cmp.Or(strings.TrimLeft(whole, "0"), "0")+"."+fraction, "."))
}
