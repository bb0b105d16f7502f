package term

import (
	"io"
	"slices"
	"strings"
)

// Table writes rows in aligned columns. Each cell is made safe with Line. The columns in right hold numbers.
func Table(w io.Writer, rows [][]string, right ...int) {
	for _, line := range Align(rows, right...) {
		_, _ = io.WriteString(w, line+"\n")
	}
}

// Align returns the lines of a Table. A column with nothing in it takes no room.
func Align(rows [][]string, right ...int) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(Line(cell)))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var cells []string
		for i, cell := range row {
			cell = Line(cell)
			switch padding := strings.Repeat(" ", widths[i]-Width(cell)); {
			case widths[i] == 0:
			case slices.Contains(right, i):
				cells = append(cells, padding+cell)
			default:
				cells = append(cells, cell+padding)
			}
		}
		lines[n] = strings.TrimRight(strings.Join(cells, "  "), " ")
	}
	return lines
}
