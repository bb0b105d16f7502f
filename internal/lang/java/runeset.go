package java

import (
	"cmp"
	"fmt"
	"slices"
	"unicode"
)

type runeRange struct{ low, high rune }

// A runeSet is sorted ranges that neither overlap nor touch. It is never changed once made.
type runeSet []runeRange

// rangesOf reads pairs of lowest and highest characters: "09af" is [0-9a-f].
func rangesOf(pairs string) runeSet {
	var set runeSet
	for pair := range slices.Chunk([]rune(pairs), 2) {
		set = append(set, runeRange{pair[0], pair[1]})
	}
	return set.union()
}

func setOf(tables ...*unicode.RangeTable) runeSet {
	var set runeSet
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, runeRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, runeRange{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.union()
}

// union also puts in order ranges that were gathered in any order.
func (s runeSet) union(others ...runeSet) runeSet {
	all := append(slices.Concat(others...), s...)
	slices.SortFunc(all, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	merged := all[:0]
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s runeSet) complement() runeSet {
	var gaps runeSet
	next := rune(0)
	for _, r := range s {
		if r.low > next {
			gaps = append(gaps, runeRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, runeRange{next, unicode.MaxRune})
	}
	return gaps
}

func (s runeSet) intersect(other runeSet) runeSet {
	return s.complement().union(other.complement()).complement()
}

func (s runeSet) contains(r rune) bool {
	for len(s) > 1 {
		if middle := len(s) / 2; r < s[middle].low {
			s = s[:middle]
		} else {
			s = s[middle:]
		}
	}
	return len(s) == 1 && s[0].low <= r && r <= s[0].high
}

// withOtherCases adds each member's other cases, up to highest.
func (s runeSet) withOtherCases(highest rune) runeSet {
	var others runeSet
	for _, cased := range unicode.CaseRanges {
		for _, span := range s {
			for r := max(span.low, rune(cased.Lo)); r <= min(span.high, rune(cased.Hi), highest); r++ {
				for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
					if other <= highest {
						others = append(others, runeRange{other, other})
					}
				}
			}
		}
	}
	return s.union(others)
}

// appendPattern writes the set as a class that both engines read.
func (s runeSet) appendPattern(dst []byte) []byte {
	if len(s) == 0 {
		return append(dst, `[^\x{0}-\x{10FFFF}]`...)
	}
	if len(s) == 1 && s[0].low == s[0].high && s[0].low < 0xD800 {
		return fmt.Appendf(dst, `\x{%X}`, s[0].low)
	}
	dst = append(dst, '[')
	for _, r := range s {
		dst = fmt.Appendf(dst, `\x{%X}-\x{%X}`, r.low, r.high)
	}
	return append(dst, ']')
}
