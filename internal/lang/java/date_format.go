package java

import (
	"bytes"
	"slices"
	"strconv"
	"time"
)

// Format writes t as it is in its own zone.
func (p *DatePattern) Format(t time.Time) string {
	var buffer [64]byte
	return string(p.AppendFormat(buffer[:0], t))
}

// AppendFormat is Format, appended to dst.
func (p *DatePattern) AppendFormat(dst []byte, t time.Time) []byte {
	m := momentOf(WallClock(t))
	return appendElements(dst, p.elements, &m, t)
}

func appendElements(dst []byte, elements []element, m *moment, t time.Time) []byte {
	for i := range elements {
		e, start := &elements[i], len(dst)
		switch e.kind {
		case literalElement:
			dst = append(dst, e.literal...)
		case numberElement:
			dst = appendNumber(dst, m.get(e.field), e.minWidth, e.sign)
		case shortYearElement:
			y := m.get(e.field)
			dst = appendNumber(dst, max(y, -y)%100, 2, unsigned)
		case fractionElement:
			dst = appendNumber(dst, m.get(nano), 9, unsigned)[:start+e.maxWidth]
		case nameElement:
			dst = append(dst, fieldNames[e.field][e.style][m.get(e.field)-fieldRanges[e.field].low]...)
		case offsetElement:
			_, seconds := t.Zone()
			dst = e.offset.append(dst, seconds)
		case zoneIDElement:
			dst = append(dst, zoneID(t)...)
		case zoneNameElement:
			dst = append(dst, zoneName(t, e.style == fullName)...)
		case optionalElement:
			dst = appendElements(dst, e.children, m, t)
		}
		if missing := e.padTo - (len(dst) - start); missing > 0 {
			dst = slices.Insert(dst, start, bytes.Repeat([]byte{' '}, missing)...)
		}
	}
	return dst
}

func appendNumber(dst []byte, n int64, width int, sign signStyle) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], max(n, -n), 10)
	if n < 0 {
		dst = append(dst, '-')
	} else if sign == plusIfTooWide && len(digits) > width {
		dst = append(dst, '+')
	}
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
