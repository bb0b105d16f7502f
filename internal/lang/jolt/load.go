package jolt

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/lang/java"
)

// IsPath tells a file's path from the text of a spec, which starts with a bracket or a comment.
func IsPath(setting string) bool {
	text := strings.TrimLeft(setting, " \t\r\n\ufeff")
	for _, start := range []string{"[", "{", "//", "/*"} {
		if strings.HasPrefix(text, start) {
			return false
		}
	}
	return text != ""
}

// Load returns the text of a spec that is given as itself, or as the path of a file.
func Load(setting string) (string, error) {
	if !IsPath(setting) {
		return strings.TrimPrefix(setting, "\ufeff"), nil
	}
	path := strings.TrimSpace(setting)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe could wait for ever
		return "", fmt.Errorf("%s is neither a spec, which starts with [ or {, nor a file that can be read", java.Excerpt(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(charset.Charset{}.NewFileReader(file), MaxSpecBytes+1))
	return string(text), err
}
