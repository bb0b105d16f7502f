// Package suggest finds the name that a misspelt word was meant to be.
package suggest

import "strings"

// Nearest returns the known name closest to word, ignoring case, if one is
// close enough to be a likely misspelling. The first of equally close names wins.
func Nearest(word string, known []string) (string, bool) {
	typed := []rune(strings.ToLower(word))
	nearest, least := "", max(1, len(typed)/3)+1
	for _, name := range known {
		candidate := []rune(strings.ToLower(name))
		if gap := len(typed) - len(candidate); max(gap, -gap) >= least {
			continue
		}
		if edits := distance(typed, candidate); edits < least {
			nearest, least = name, edits
		}
	}
	return nearest, nearest != ""
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
