package charset

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Lookup finds a character set by its IANA name or by one of Java's, such as Cp1252, in any case.
func Lookup(name string) (Charset, error) {
	name = strings.TrimSpace(name)
	if strings.EqualFold(name, "UTF-8") {
		return Charset{}, nil
	}
	found, _ := ianaindex.IANA.Encoding(name)
	if found == nil {
		found = byJavaName(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)))
	}
	switch found {
	case nil:
		return Charset{}, fmt.Errorf("%q is not a known character set, such as UTF-8, ISO-8859-1, windows-1252 or GBK", name)
	case unicode.UTF8:
		return Charset{}, nil
	}
	return Charset{name, found}, nil
}

// byJavaName takes a name in lower case, without punctuation. A few names get a superset of what Java has for them.
func byJavaName(name string) encoding.Encoding {
	switch name {
	case "utf8":
		return unicode.UTF8
	case "utf16", "unicode", "unicodebig":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case "unicodelittle", "xutf16lebom":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16be", "unicodebigunmarked":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf16le", "unicodelittleunmarked":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf32", "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "ascii":
		return byIANAName("US-ASCII")
	case "sjis", "shiftjis", "ms932", "windows31j":
		return japanese.ShiftJIS
	case "eucjp":
		return japanese.EUCJP
	case "iso2022jp":
		return japanese.ISO2022JP
	case "euckr", "ms949", "xwindows949":
		return korean.EUCKR
	case "gb2312", "euccn":
		return simplifiedchinese.GBK
	case "ms950", "xwindows950", "big5hkscs":
		return traditionalchinese.Big5
	case "tis620", "ms874", "xwindows874":
		return charmap.Windows874
	case "koi8r":
		return charmap.KOI8R
	case "koi8u":
		return charmap.KOI8U
	case "macroman", "xmacroman":
		return charmap.Macintosh
	}
	for _, spelling := range [][2]string{
		{"iso8859", "ISO-8859-"}, {"8859", "ISO-8859-"}, {"cp", "windows-"}, {"cp", "IBM"}, {"cp", "IBM0"}, {"cp", "IBM00"},
	} {
		if number, ok := strings.CutPrefix(name, spelling[0]); ok {
			if found := byIANAName(spelling[1] + number); found != nil {
				return found
			}
		}
	}
	return nil
}

func byIANAName(name string) encoding.Encoding {
	found, _ := ianaindex.IANA.Encoding(name) // nil if it is unknown
	return found
}
