package archive

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats/charset"
)

const maxNameBytes = 4096

// decodeName reads a name whose encoding the archive does not tell.
func decodeName(raw string, set charset.Charset) (string, error) {
	name, err := set.Decode([]byte(raw))
	if err != nil || !utf8.Valid(name) || !set.IsUTF8() && strings.ContainsRune(string(name), utf8.RuneError) {
		return "", fmt.Errorf("its name is not valid in %s; set the Filename Character Set to that of the system that packed it, such as IBM437 or GBK", set)
	}
	return string(name), nil
}

// confined returns the steps of a path that stays within the folder that it is joined to, on Windows too. Like tar and
// unzip, it drops a root.
func confined(name string) ([]string, error) {
	if len(name) > maxNameBytes || strings.Contains(name, "\x00") {
		return nil, fmt.Errorf("its name has a NUL, or more than %d bytes", maxNameBytes)
	}
	steps := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	if slices.Contains(steps, "..") {
		steps = strings.Split(path.Clean(strings.Join(steps, "/")), "/")
	}
	for len(steps) > 0 && isDrive(steps[0]) {
		steps = steps[1:]
	}
	if slices.Contains(steps, "..") {
		return nil, errors.New("it would lie outside the archive's folder")
	}
	return steps, nil
}

func isDrive(step string) bool { return len(step) == 2 && step[1] == ':' && (step[0]|0x20)-'a' < 26 }

// placeOf splits an entry's name. The folder is empty at the top.
func placeOf(name string) (folder, filename string, err error) {
	steps, err := confined(name)
	if err != nil {
		return "", "", err
	}
	last := len(steps) - 1
	if last < 0 || steps[last] == "." {
		return "", "", errors.New("it names no file")
	}
	return strings.Join(steps[:last], "/"), steps[last], nil
}

// confinedAttribute is confined for the path or filename in a FlowFile package. It leaves a harmless one as it is.
func confinedAttribute(value string) (string, error) {
	steps, err := confined(value)
	if err != nil || value == "" {
		return "", err
	}
	if rooted := value[0] == '/' || value[0] == '\\' || isDrive(value[:min(len(value), 2)]); !rooted {
		return value, nil
	}
	if len(steps) == 0 || strings.HasSuffix(value, "/") {
		return strings.Join(steps, "/") + "/", nil
	}
	return strings.Join(steps, "/"), nil
}
