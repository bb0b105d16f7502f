package file

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

// Seek counts as listed the files that were last changed by a time, and no others.
func (p *ListFile) Seek(ctx context.Context, tx *sdk.Tx, to string) (string, error) {
	if p.Strategy == "none" {
		return "", errors.New(`there is no position, since with the Listing Strategy "none" every file is listed each time`)
	}
	limit, err := parseListedBy(strings.TrimSpace(to))
	if err != nil {
		return "", err
	}
	if err := p.Open(ctx, tx.Env()); err != nil {
		return "", err
	}
	info, err := os.Stat(p.root)
	if err != nil {
		return "", err
	}
	state, skipped, unread := p.state(), 0, 0
	err = p.list(ctx, search{filtersTop: true, isTaken: func(file found) bool {
		if time.Unix(0, file.Modified).UnixMilli() <= limit {
			skipped++
			state.Set(tx, fileURL(file.path), listed{file.Size, file.Modified, detailsOf(info).inode})
		} else {
			unread++
			state.Delete(tx, fileURL(file.path))
		}
		return true
	}})
	p.Begun.Set(tx, fileURL(p.root), true)
	return fmt.Sprintf("of the files in %s, %d will count as listed, and %d will be listed", p.root, skipped, unread), err
}

// parseListedBy gives Unix milliseconds.
func parseListedBy(text string) (int64, error) {
	switch millis, err := strconv.ParseInt(text, 10, 64); {
	case text == "start":
		return math.MinInt64, nil
	case text == "end":
		return math.MaxInt64, nil
	case err == nil:
		return millis, nil
	}
	at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
	if err != nil {
		return 0, fmt.Errorf("%.80q is not a position; give start, end, a time such as 2024-03-01T08:00:00Z, or milliseconds since 1970", text)
	}
	return at.UnixMilli(), nil
}
