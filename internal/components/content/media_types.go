package content

import (
	"bytes"
	"mime"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gabriel-vasile/mimetype"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/flowpack"
)

// mediaType is a type under the name and extension that Apache Tika, and so NiFi, gives it.
type mediaType struct{ name, extension string }

const (
	unknownType = "application/octet-stream"
	textType    = "text/plain"
	xmlType     = "application/xml"
	zipType     = "application/zip"
	officeType  = "application/x-tika-msoffice"
	openXML     = "application/vnd.openxmlformats-officedocument."
)

// sniff returns the type that the start of some content shows, and the character set if it is text.
func sniff(head []byte) (_ mediaType, encoding string) {
	switch {
	case len(head) == 0:
		return mediaType{unknownType, ".bin"}, ""
	case bytes.HasPrefix(head, []byte("NiFiFF3")):
		return mediaType{name: flowpack.V3.MIMEType()}, ""
	case bytes.HasPrefix(head, []byte("flowfile.attributes\x00")):
		return mediaType{name: flowpack.V1.MIMEType()}, ""
	case bytes.HasPrefix(head, []byte("Obj\x01")):
		return mediaType{"application/avro-binary", ".avro"}, ""
	case bytes.HasPrefix(head, []byte("ID3")) && len(head) > 3 && head[3] <= 4: // the sound may lie far behind the tags
		return tikaNames()["audio/mpeg"], ""
	case bytes.HasPrefix(head, []byte("\xff\x06\x00\x00sNaPpY")):
		return mediaType{"application/x-snappy-framed", ".sz"}, ""
	}
	found := mimetype.Detect(head)
	name, _, _ := strings.Cut(found.String(), ";")
	kind, renamed := tikaNames()[name]
	if !renamed {
		kind = mediaType{name, found.Extension()}
	}
	if strings.HasPrefix(kind.name, "text/") {
		encoding = charsetOf(found, head)
	}
	return kind, encoding
}

func charsetOf(found *mimetype.MIME, head []byte) string {
	_, parameters, _ := mime.ParseMediaType(found.String()) // the library wrote it
	if parameters["charset"] == "" {
		// The library tells it only of plain text, HTML and XML. A first line that is plain hides the other kinds.
		_, parameters, _ = mime.ParseMediaType(mimetype.Detect(slices.Concat([]byte("\"\n"), bytes.TrimPrefix(head, []byte("\ufeff")))).String())
	}
	set, err := charset.Lookup(parameters["charset"])
	if err != nil {
		return ""
	}
	return set.Label()
}

// tikaNames has what Tika says where the library says something else.
var tikaNames = sync.OnceValue(func() map[string]mediaType {
	names := map[string]mediaType{
		unknownType:                      {unknownType, ".bin"},
		"text/xml":                       {xmlType, ".xml"},
		"text/rtf":                       {"application/rtf", ".rtf"},
		"text/vcard":                     {"text/x-vcard", ".vcf"},
		"text/x-shellscript":             {"application/x-sh", ".sh"},
		"application/xhtml+xml":          {"application/xhtml+xml", ".xhtml"},
		"application/x-bzip2":            {"application/x-bzip2", ".bz2"},
		"application/x-ole-storage":      {officeType, ""},
		"application/vnd.rar":            {"application/x-rar-compressed", ".rar"},
		"application/vnd.sqlite3":        {"application/x-sqlite3", ""},
		"application/vnd.apache.parquet": {"application/x-parquet", ".parquet"},
		"application/x-java-applet":      {"application/java-vm", ".class"},
		"audio/wav":                      {"audio/vnd.wave", ".wav"},
		"audio/flac":                     {"audio/x-flac", ".flac"},
		"audio/aiff":                     {"audio/x-aiff", ".aif"},
		"audio/mpeg":                     {"audio/mpeg", ".mpga"},
		"image/x-icon":                   {"image/vnd.microsoft.icon", ".ico"},
		"video/matroska":                 {"video/x-matroska", ".mkv"},
		"video/quicktime":                {"video/quicktime", ".qt"},
		"font/ttf":                       {"application/x-font-ttf", ".ttf"},
	}
	// Tika does not guess these from the text, and flows rely on that.
	for name := range strings.FieldsSeq(`text/csv text/tab-separated-values application/json application/x-ndjson application/geo+json
		application/vnd.cyclonedx+json model/gltf+json`) {
		names[name] = mediaType{textType, ".txt"}
	}
	return names
})

// narrowing is a type that only a filename tells from a wider one.
type narrowing struct {
	mediaType
	within string
}

var narrowings = sync.OnceValue(func() map[string]narrowing {
	all := map[string]narrowing{}
	// Each row is a type, its usual extension and any others.
	for within, rows := range map[string][]string{
		textType: {
			"text/plain .txt", "text/csv .csv", "text/tab-separated-values .tsv", "application/json .json", "application/xml .xml .xsd .xsl",
			"text/html .html .htm", "text/css .css", "text/javascript .js .mjs", "text/x-yaml .yaml .yml", "text/x-log .log",
			"text/x-web-markdown .md .markdown", "text/x-sql .sql", "text/x-java-properties .properties", "text/x-ini .ini",
			"text/x-python .py", "text/x-java-source .java", "application/x-sh .sh", "message/rfc822 .eml",
		},
		xmlType: {"image/svg+xml .svg", "application/xslt+xml .xslt", "application/rss+xml .rss", "application/atom+xml .atom"},
		zipType: {
			openXML + "spreadsheetml.sheet .xlsx", openXML + "wordprocessingml.document .docx", openXML + "presentationml.presentation .pptx",
			"application/java-archive .jar",
		},
		officeType: {
			"application/vnd.ms-excel .xls", "application/msword .doc", "application/vnd.ms-powerpoint .ppt", "application/vnd.ms-outlook .msg",
		},
		unknownType: {"application/x-brotli .br", "application/x-lzma .lzma", "application/x-tar .tar"},
	} {
		for _, row := range rows {
			words := strings.Fields(row)
			for _, extension := range words[1:] {
				all[extension] = narrowing{mediaType{words[0], words[1]}, within}
			}
		}
	}
	return all
})

func (t mediaType) narrowedBy(filename string) mediaType {
	hint, known := narrowings()[strings.ToLower(path.Ext(filename))]
	if known && (t.name == hint.within || t.name == unknownType) {
		return hint.mediaType
	}
	return t
}
