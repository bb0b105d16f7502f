package trial

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/decl"
)

// plainWords has what people say for a word in a component's name.
var plainWords = map[string]string{
	"get": "read", "fetch": "read", "consume": "read subscribe", "list": "find",
	"put": "write save store", "publish": "write send produce",
	"update": "set change", "replace": "change regex", "route": "filter branch if",
	"evaluate": "extract", "extract": "parse regex", "validate": "check",
	"merge": "combine batch", "split": "divide", "convert": "transform", "transform": "map reshape",
	"query": "sql select filter", "lookup": "enrich join", "generate": "test mock",
	"database": "sql db table", "sql": "database db", "tables": "sql database sync", "pool": "connection",
	"capture": "cdc binlog", "kafka": "topic", "script": "javascript code", "rate": "throttle limit",
	"ssl": "tls certificate", "excel": "xlsx spreadsheet",
	"invoke": "call request rest api curl download", "listen": "receive server", "httpserver": "webhook rest api endpoint",
	"s3": "aws amazon bucket minio", "hdfs": "hadoop", "sftp": "ssh remote", "elasticsearch": "opensearch index",
	"mqtt": "topic iot", "email": "mail smtp send", "tail": "follow log", "command": "run shell program",
	"compress": "gzip gunzip decompress zstd", "unpack": "unzip untar archive extract", "encode": "base64 hex decode",
	"hash": "checksum digest md5 sha256", "detect": "dedupe deduplicate unique", "coordination": "cache",
	"wait": "signal hold", "notify": "signal", "distribute": "balance", "monitor": "silence inactivity", "character": "charset encoding",
}

// wordsOf returns a component's names, their parts, its family, and the plain words for those.
func wordsOf(c *decl.Component) []string {
	words := familyOf(c)
	for _, name := range append([]string{c.Name}, c.OlderNames...) {
		words = append(append(words, strings.ToLower(name)), partsOf(name)...)
	}
	for _, word := range words {
		words = append(words, strings.Fields(plainWords[word])...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func familyOf(c *decl.Component) []string {
	if c.Plugin != nil {
		return []string{strings.ToLower(c.Plugin.Name), "plugin", "plug-in"}
	}
	return []string{path.Base(c.Type.PkgPath())}
}

// partsOf cuts ConvertJSONToSQL into convert, json, to and sql.
func partsOf(name string) (parts []string) {
	letters, start := []rune(name), 0
	for i := 1; i <= len(letters); i++ {
		if i == len(letters) || unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			parts, start = append(parts, strings.ToLower(string(letters[start:i]))), i
		}
	}
	return parts
}
