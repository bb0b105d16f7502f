package sqlselect

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestErrorsCountLinesAndCharacters(t *testing.T) {
	_, err := Parse("\ufeffSELECT\u00a0a -- one\r\nFROM FLOWFILE\r\nWHERE größe = = 1")
	if placed, ok := errors.AsType[*Error](err); !ok || placed.Line != 3 || placed.Column != 15 {
		t.Errorf("got %v, want line 3, column 15", err)
	}
}

func TestPaste(t *testing.T) {
	sql := strings.ReplaceAll(`SELECT "?", 'it''s ?' /* ? */ FROM ? -- '?`+"\nLIMIT ?", "?", Hole)
	got, bare := Paste(sql, []string{`a"b`, `' OR '`, "*/", "FLOWFILE", "\nx", "5"})
	if want := `SELECT "a""b", 'it''s '' OR ''' /*   */ FROM FLOWFILE -- ' ` + "\nLIMIT 5"; got != want || !slices.Equal(bare, []int{3, 5}) {
		t.Errorf("got %q with %v bare, want %q", got, bare, want)
	}
}

// FuzzParse checks that any text parses or gets a place for its error, and that pasted into quotes it stays one value.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"", "SELECT", "'", `"`, "a'' --", "/*", "1e", "((SELECT 1) UNION (SELECT 2))", "\x00", "\xff",
		"WITH t (a) AS (VALUES (1)) SELECT CASE a WHEN 1, 2 THEN TRIM(BOTH FROM 'x') END, SUM(a) OVER (ROWS 1 PRECEDING) FROM t",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > MaxBytes/4 {
			return
		}
		if _, err := Parse(text); err != nil {
			if _, placed := errors.AsType[*Error](err); !placed {
				t.Errorf("%v has no place", err)
			}
		}
		sql, _ := Paste("SELECT '"+Hole+"' /* "+Hole+" */", []string{text, text})
		s, err := Parse(sql)
		if err != nil || len(s.Query.Select.Items) != 1 || s.Query.Select.Items[0].Expr.Value.Text() != text {
			t.Errorf("%q did not stay text: %v", sql, err)
		}
	})
}
