package java

import (
	"strings"
	"unicode"
)

var (
	anyCharacter    = runeSet{{0, unicode.MaxRune}}
	horizontalSpace = rangesOf("\t\t  \u00A0\u00A0\u1680\u1680\u180E\u180E\u2000\u200A\u202F\u202F\u205F\u205F\u3000\u3000")
	verticalSpace   = rangesOf("\n\r\u0085\u0085\u2028\u2029")
	notLineBreak    = rangesOf("\n\n\r\r\u0085\u0085\u2028\u2029").complement()
	notNewline      = rangesOf("\n\n").complement()
)

func isCombiningMark(r rune) bool { return r >= 0x300 && unicode.Is(unicode.Mn, r) }

var asciiClasses = map[string]string{
	"Lower": "az", "Upper": "AZ", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09", "XDigit": "09afAF", "Word": "azAZ09__",
	"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "\t\t  ", "Space": "\t\r  ", "Cntrl": "\x00\x1F\x7F\x7F",
}

// posixClass returns a class such as Alpha, which is ASCII unless (?U) is on.
func posixClass(name string, unicodeClasses bool) runeSet {
	if unicodeClasses {
		return unicodeProperty(name)
	}
	return rangesOf(asciiClasses[name])
}

// unicodeProperty returns the class of a name that may follow Is, or nil.
func unicodeProperty(name string) runeSet {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "alpha", "alphabetic":
		return setOf(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	case "letter":
		return setOf(unicode.L)
	case "lower", "lowercase":
		return setOf(unicode.Ll, unicode.Other_Lowercase)
	case "upper", "uppercase":
		return setOf(unicode.Lu, unicode.Other_Uppercase)
	case "titlecase":
		return setOf(unicode.Lt)
	case "digit":
		return setOf(unicode.Nd)
	case "alnum":
		return unicodeProperty("alpha").union(setOf(unicode.Nd))
	case "word":
		return unicodeProperty("alpha").union(setOf(unicode.Nd, unicode.M, unicode.Pc, unicode.Join_Control))
	case "xdigit", "hexdigit":
		return setOf(unicode.Nd, unicode.Hex_Digit)
	case "punct", "punctuation":
		return setOf(unicode.P)
	case "cntrl", "control":
		return setOf(unicode.Cc)
	case "space", "whitespace":
		return setOf(unicode.White_Space)
	case "blank":
		return setOf(unicode.Zs).union(rangesOf("\t\t"))
	case "graph":
		return setOf(unicode.Z, unicode.Cc, unicode.Cs, unicode.Cn).complement()
	case "print":
		return unicodeProperty("graph").union(setOf(unicode.Zs))
	case "assigned":
		return setOf(unicode.Cn).complement()
	case "ideographic":
		return setOf(unicode.Ideographic)
	case "joincontrol":
		return setOf(unicode.Join_Control)
	case "noncharactercodepoint":
		return setOf(unicode.Noncharacter_Code_Point)
	}
	return nil
}

// category returns the class of a name that stands alone, or nil.
func category(name string) runeSet {
	if table, ok := unicode.Categories[name]; ok {
		return setOf(table)
	}
	switch name {
	case "all":
		return anyCharacter
	case "ASCII":
		return runeSet{{0, 0x7F}}
	case "L1":
		return runeSet{{0, 0xFF}}
	case "LD", "javaLetterOrDigit":
		return setOf(unicode.L, unicode.Nd)
	case "javaLowerCase", "javaUpperCase", "javaTitleCase", "javaLetter", "javaDigit", "javaAlphabetic", "javaIdeographic":
		return unicodeProperty(name[len("java"):])
	case "javaSpaceChar":
		return setOf(unicode.Z)
	case "javaISOControl":
		return setOf(unicode.Cc)
	case "javaWhitespace":
		noBreak := rangesOf("\u00A0\u00A0\u2007\u2007\u202F\u202F")
		return setOf(unicode.Z).intersect(noBreak.complement()).union(rangesOf("\t\r\x1C\x1F"))
	}
	return nil
}

func script(name string) runeSet {
	for known, table := range unicode.Scripts {
		if strings.EqualFold(known, name) {
			return setOf(table)
		}
	}
	return nil
}

// Go has no table of Unicode's blocks, so these are the ones that flows tend to name.
var blocks = map[string]runeRange{
	"basiclatin": {0, 0x7F}, "latin1supplement": {0x80, 0xFF}, "latinextendeda": {0x100, 0x17F}, "latinextendedb": {0x180, 0x24F},
	"combiningdiacriticalmarks": {0x300, 0x36F}, "greek": {0x370, 0x3FF}, "cyrillic": {0x400, 0x4FF},
	"hebrew": {0x590, 0x5FF}, "arabic": {0x600, 0x6FF}, "devanagari": {0x900, 0x97F}, "thai": {0xE00, 0xE7F},
	"generalpunctuation": {0x2000, 0x206F}, "currencysymbols": {0x20A0, 0x20CF}, "cjksymbolsandpunctuation": {0x3000, 0x303F},
	"hiragana": {0x3040, 0x309F}, "katakana": {0x30A0, 0x30FF}, "cjkunifiedideographs": {0x4E00, 0x9FFF},
	"hangulsyllables": {0xAC00, 0xD7AF}, "halfwidthandfullwidthforms": {0xFF00, 0xFFEF}, "emoticons": {0x1F600, 0x1F64F},
}

var blockSeparators = strings.NewReplacer(" ", "", "_", "", "-", "")

func block(name string) runeSet {
	if r, ok := blocks[strings.ToLower(blockSeparators.Replace(name))]; ok {
		return runeSet{r}
	}
	return nil
}

// property returns the class of \p{name}, or nil.
func property(name string, unicodeClasses bool) runeSet {
	if key, value, ok := strings.Cut(name, "="); ok {
		switch strings.ToLower(key) {
		case "sc", "script":
			return script(value)
		case "blk", "block":
			return block(value)
		case "gc", "general_category":
			return category(value)
		}
		return nil
	}
	if rest, ok := strings.CutPrefix(name, "In"); ok {
		return block(rest)
	}
	if rest, ok := strings.CutPrefix(name, "Is"); ok {
		for _, find := range [...]func(string) runeSet{unicodeProperty, category, script} {
			if set := find(rest); set != nil {
				return set
			}
		}
		return nil
	}
	if _, ok := asciiClasses[name]; ok && name != "Word" {
		return posixClass(name, unicodeClasses)
	}
	return category(name)
}
