package recordpath

import (
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/lang/java"
)

var functions = map[string]*function{
	"contains":      finds(strings.Contains),
	"startsWith":    finds(strings.HasPrefix),
	"endsWith":      finds(strings.HasSuffix),
	"containsRegex": matches((*java.Regex).Find),
	"matchesRegex":  matches((*java.Regex).Matches),
	"isEmpty":       lacks(func(s string) bool { return s == "" }),
	"isBlank":       lacks(java.IsBlank),
	"not":           {least: 1, most: 1, filter: true, bind: bindNot},

	"substring":           mapping(3, 3, skipNulls, substring),
	"substringAfter":      cuts(strings.Index, after),
	"substringAfterLast":  cuts(strings.LastIndex, after),
	"substringBefore":     cuts(strings.Index, before),
	"substringBeforeLast": cuts(strings.LastIndex, before),
	"replace":             mapping(3, 3, skipNulls, replace),
	"replaceRegex":        compiledMapping(3, 3, skipNulls, java.CompileRegex, replaceRegex),
	"toLowerCase":         changesText(java.ToLower),
	"toUpperCase":         changesText(java.ToUpper),
	"trim":                changesText(java.Trim),
	"padLeft":             pads(func(text, padding string) string { return padding + text }),
	"padRight":            pads(func(text, padding string) string { return text + padding }),
	"concat":              takes(0, unlimited, concat),
	"join":                takes(2, unlimited, join),

	"toString":     compiledMapping(2, 2, skipNulls, findCharset, toString),
	"toBytes":      compiledMapping(2, 2, skipNulls, findCharset, toBytes),
	"base64Encode": mapping(1, 1, skipNulls, base64Encode),
	"base64Decode": mapping(1, 1, skipNulls, base64Decode),
	"hash":         compiledMapping(2, 2, skipNulls, expr.Digest, hash),
	"uuid5":        compiledMapping(1, 2, keepNulls, parseNamespace, uuid5),
	"escapeJson":   mapping(1, 1, skipNulls, escapeJSON),
	"unescapeJson": mapping(1, 3, skipNulls, unescapeJSON),

	"toDate": dated(toDate),
	"format": dated(format),

	"toNumber": takes(1, 1, numberOf),
	"add":      calculates(arithmetic{integers: add[int64], floats: add[float64], decimals: (*apd.Context).Add}),
	"subtract": calculates(arithmetic{integers: subtract[int64], floats: subtract[float64], decimals: (*apd.Context).Sub}),
	"multiply": calculates(arithmetic{integers: multiply[int64], floats: multiply[float64], decimals: (*apd.Context).Mul}),
	"divide":   calculates(arithmetic{integers: divide[int64], floats: divide[float64], decimals: quotient, divides: true}),

	"coalesce":    takes(0, unlimited, coalesce),
	"replaceNull": takes(2, 2, replaceNull),
	"count":       takes(1, 1, count),
	"fieldName":   {least: 1, most: 1, bind: bindFieldName},
	"anchored":    takes(2, 2, anchored),
	"arrayOf":     takes(0, unlimited, arrayOf),
	"mapOf":       ofPairs(mapOf),
	"recordOf":    ofPairs(recordOf),
}
