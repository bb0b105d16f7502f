package java

import "strconv"

// An offsetStyle is one way to write an offset from UTC.
type offsetStyle struct {
	prefix      string // "GMT" in the localized forms.
	zero        string // Stands for the whole of a zero offset.
	colon       bool
	shortHour   bool
	least, most int // How many of hours, minutes and seconds are always written, and may be.
}

func (s offsetStyle) append(dst []byte, seconds int) []byte {
	size := max(seconds, -seconds)
	parts := [3]int{size / 3600, size / 60 % 60, size % 60}
	count := s.most
	for count > 0 && parts[count-1] == 0 {
		count--
	}
	if count == 0 {
		return append(dst, s.zero...)
	}
	sign := byte('+')
	if seconds < 0 {
		sign = '-'
	}
	dst = append(append(dst, s.prefix...), sign)
	for i, part := range parts[:max(count, s.least)] {
		if i > 0 && s.colon {
			dst = append(dst, ':')
		}
		if part < 10 && (i > 0 || !s.shortHour) {
			dst = append(dst, '0')
		}
		dst = strconv.AppendInt(dst, int64(part), 10)
	}
	return dst
}

// cut reads an offset from the start of text. A size of 0 means there is none.
func (s offsetStyle) cut(text string, lenient, anyCase bool) (seconds, size int) {
	if lenient && s.prefix == "" {
		s.least, s.most = 1, 3
	}
	at := len(s.prefix)
	if !hasPrefix(text, s.prefix, anyCase) || at == len(text) || text[at] != '+' && text[at] != '-' {
		if hasPrefix(text, s.zero, anyCase) {
			return 0, len(s.zero)
		}
		return 0, 0
	}
	sign := 1
	if text[at] == '-' {
		sign = -1
	}
	at++
	count := 0
	for unit := 3600; count < s.most; unit, count = unit/60, count+1 {
		part, width := s.cutPart(text[at:], count == 0)
		if width == 0 {
			break
		}
		seconds, at = seconds+part*unit, at+width
	}
	if count < s.least {
		return 0, 0
	}
	return sign * seconds, at
}

func (s offsetStyle) cutPart(text string, hour bool) (part, size int) {
	if s.colon && !hour {
		if text == "" || text[0] != ':' {
			return 0, 0
		}
		text, size = text[1:], 1
	}
	switch {
	case len(text) > 1 && text[0] <= '5' && isDigit(text[0]) && isDigit(text[1]):
		return int(text[0]-'0')*10 + int(text[1]-'0'), size + 2
	case hour && s.shortHour && text != "" && isDigit(text[0]):
		return int(text[0] - '0'), 1
	}
	return 0, 0
}
