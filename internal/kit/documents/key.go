package documents

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/sdk/record"
)

var keys = sync.OnceValue(func() *json.Documents { return json.NewDocuments(formats.MaxHeld) })

// Key reads a tombstone's key. A JSON object gives a nested record, a JSON string its text, and other text itself.
func Key(origin *record.Origin) (record.Value, error) {
	text := bytes.TrimSpace(origin.Key)
	switch {
	case len(text) == 0:
		return record.Value{}, errors.New("the tombstone has no key")
	case text[0] == '{' || text[0] == '"':
		key, err := keys().Read(text)
		if err != nil {
			return key, fmt.Errorf("read the tombstone's key: %w", err)
		}
		return key, nil
	case !utf8.Valid(text) || strings.ContainsFunc(string(text), unicode.IsControl):
		return record.Value{}, errors.New("the tombstone's key is binary; it must be text or JSON")
	}
	return record.String(string(origin.Key)), nil
}
