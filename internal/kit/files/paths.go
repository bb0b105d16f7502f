package files

import (
	"fmt"
	"net/url"
	"strings"
)

// Base returns what follows the last slash.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Dir returns the folder that holds path. That of "/" is "/", and that of a plain name is ".".
func Dir(path string) string {
	switch slash := strings.LastIndexByte(path, '/'); {
	case slash < 0:
		return "."
	case slash == 0, slash == 2 && path[1] == ':': // the top, also of a drive
		return path[:slash+1]
	default:
		return path[:slash]
	}
}

// Join returns the path of a name in a folder.
func Join(folder, name string) string {
	if folder == "" || folder == "." {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// Site is the start of a system's URLs, such as "hdfs://name:8020". Embedded, it gives a [System] its URL and Path.
type Site string

// URL writes a relative path as one under "/~", and so escapes a folder of that name at the top.
func (s Site) URL(path string) string {
	escaped := (&url.URL{Path: path}).EscapedPath()
	if !strings.HasPrefix(path, "/") {
		return string(s) + "/~/" + escaped
	}
	if under, ok := strings.CutPrefix(escaped, "/~/"); ok {
		return string(s) + "/%7E/" + under
	}
	return string(s) + escaped
}

// Path is the reverse of URL.
func (s Site) Path(address string) (string, bool) {
	escaped, ours := strings.CutPrefix(address, string(s)+"/")
	path, err := url.PathUnescape(strings.TrimPrefix("/"+escaped, "/~/"))
	return path, ours && err == nil
}

// CheckName refuses a filename that would leave its folder, or be taken for one of Weir's unfinished files. The
// property is the one that takes a folder.
func CheckName(name, property string) error {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return fmt.Errorf("the filename %q is not a plain name; a folder belongs in the %s", name, property)
	}
	if strings.Contains(name, "\x00") {
		return fmt.Errorf("cannot write %q, since no file's name may have a NUL byte", name)
	}
	if isDraft(name) {
		return fmt.Errorf("the filename %q is of the form that Weir keeps for unfinished files", name)
	}
	return nil
}
