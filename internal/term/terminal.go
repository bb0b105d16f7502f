package term

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal tells whether w is a screen, as against a file or a pipe.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
