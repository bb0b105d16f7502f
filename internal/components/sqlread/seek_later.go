package sqlread

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/sdk"
)

const seekAfter = "after:"

// afterKey ignores case and quotes, as the keys of NiFi's state do.
func afterKey(table string) string {
	return seekAfter + strings.ToLower(strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(strings.TrimSpace(table)))
}

// leaveAfter keeps TABLE=VALUE for the FlowFile that names the table, since only that tells the cursor's type.
func (t *tracking) leaveAfter(tx *sdk.Tx, request string) (string, error) {
	table, value, _ := strings.Cut(request, "=")
	if strings.TrimSpace(table) == "" || strings.TrimSpace(value) == "" {
		return "", errors.New("the position must be after:TABLE=VALUE")
	}
	t.Marks.Set(tx, afterKey(table), mark{After: value})
	return fmt.Sprintf("when a FlowFile next names the table %s, its rows after %s will be read, and no others", table, value), nil
}

// takeUp moves to the value that leaveAfter kept for the table, if there is one. With several databases it may be kept for
// DATABASE/TABLE.
func (t *tracking) takeUp(tx *sdk.Tx, w *trail) error {
	for _, key := range []string{afterKey(w.key), afterKey(w.name)} {
		m, _ := t.Marks.Get(tx, key)
		if m.After == "" {
			continue
		}
		position, err := w.parse(w.order[0], m.After)
		if err != nil {
			return fmt.Errorf("the position that `weir state reset` gave is no value of %s: %w", w.order[0].Name, err)
		}
		t.save(tx, w, position)
		t.Marks.Delete(tx, key)
		break
	}
	return nil
}
