package term

import (
	"os"

	"golang.org/x/term"
)

// IsTerminal tells whether a reader or writer is a person's keyboard or screen, as against a file or a pipe.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Size returns the columns and rows of a terminal, or the classic 80 by 24 if it does not say.
func Size(stream any) (columns, rows int) {
	if file, ok := stream.(*os.File); ok {
		if columns, rows, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 && rows > 0 {
			return columns, rows
		}
	}
	return 80, 24
}
