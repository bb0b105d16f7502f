package attributes

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/kit/csvformat"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/memo"
	"github.com/weirflow/weir/sdk"
)

const (
	csvDataAttribute   = "CSVData"
	csvSchemaAttribute = "CSVSchema"
)

// coreAttributes are in the order that NiFi writes them.
var coreAttributes = [...]string{"path", "absolute.path", "filename", "uuid", "priority", "mime.type", "discard.reason", "alternate.identifier"}

// AttributesToCSV writes a FlowFile's attributes as one row of CSV, without a line ending.
//
// Listed attributes come first, in the order listed, then those that match the regular expression, by name, then the core
// ones. With neither a list nor a regular expression, all attributes are written. Only a list gives every row the same
// columns.
type AttributesToCSV struct {
	// The attributes to write, separated by commas. A name that has a comma stands in double quotes.
	List sdk.Expr[string] `prop:"Attribute List,optional" was:"attribute-list"`
	// Also writes each attribute whose whole name matches.
	Pattern sdk.Expr[string] `prop:"Attributes Regular Expression,optional" was:"attributes-regex"`
	// flowfile-attribute puts the row in the attribute CSVData. flowfile-content replaces the content with it, and sets
	// mime.type.
	Destination string `prop:"Destination" was:"destination" values:"flowfile-attribute|flowfile-content" default:"flowfile-attribute"`
	// Adds those that the FlowFile has of path, absolute.path, filename, uuid, priority, mime.type, discard.reason and
	// alternate.identifier. Without it, they are written only if they are listed.
	IncludeCore bool `prop:"Include Core Attributes" was:"include-core-attributes" default:"true"`
	// Writes null for a listed or core attribute that is missing or empty.
	EmptyAsNull bool `prop:"Null Value" was:"null-value" default:"false"`
	// Writes the names too: in the attribute CSVSchema, or as the first line of the content.
	IncludeNames bool `prop:"Include Schema" was:"include-schema" default:"false"`
	// Puts an apostrophe before text that starts with =, +, -, @, a tab or a carriage return, so that a spreadsheet does
	// not run it. A number stays as it is.
	EscapeFormulas bool `prop:"Escape Formulas" default:"false"`

	// FlowFiles with their row.
	Success sdk.Rel
	// FlowFiles for which the list or the regular expression is not valid.
	Failure sdk.Rel

	lists    *memo.Cache[[]string]
	patterns *memo.Cache[*java.Regex]
}

func (p *AttributesToCSV) Validate() error {
	const remembered = 256
	p.lists, p.patterns = memo.New(remembered, namesIn), memo.New(remembered, java.CompileRegex)
	if list, constant := p.List.Constant(); constant {
		if _, err := p.lists.Get(list); err != nil {
			return sdk.Invalid("Attribute List", "is no list of names: %v", err)
		}
	}
	if pattern, constant := p.Pattern.Constant(); constant {
		if _, err := p.patterns.Get(pattern); err != nil {
			return sdk.Invalid("Attributes Regular Expression", "is no regular expression: %v", err)
		}
	}
	return nil
}

// namesIn reads a list, which may run over several lines.
func namesIn(list string) (names []string, _ error) {
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace, reader.FieldsPerRecord = true, -1
	rows, err := reader.ReadAll()
	for _, name := range slices.Concat(rows...) {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

func (p *AttributesToCSV) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	list, err := p.List.Eval(f)
	if err != nil {
		return p.Failure, err
	}
	listed, err := p.lists.Get(list)
	if err != nil {
		return p.Failure, fmt.Errorf("read the Attribute List: %w", err)
	}
	others, err := p.unlisted(f, listed)
	if err != nil {
		return p.Failure, err
	}
	names := slices.Concat(listed, others)
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = f.Get(name)
		if values[i] == "" && p.EmptyAsNull && (i < len(listed) || isCore(name)) {
			values[i] = "null"
		}
	}

	if p.Destination == "flowfile-attribute" {
		if f.Set(csvDataAttribute, string(p.appendRow(nil, values))); p.IncludeNames {
			f.Set(csvSchemaAttribute, string(p.appendRow(nil, names)))
		}
		return p.Success, nil
	}
	var content []byte
	if p.IncludeNames {
		content = append(p.appendRow(content, names), '\n')
	}
	f.SetContent(p.appendRow(content, values))
	f.Set("mime.type", "text/csv")
	return p.Success, nil
}

func isCore(name string) bool { return slices.Contains(coreAttributes[:], name) }

// unlisted returns the names that follow the listed ones.
func (p *AttributesToCSV) unlisted(f *sdk.File, listed []string) (names []string, _ error) {
	source, err := p.Pattern.Eval(f)
	if err != nil {
		return nil, err
	}
	pattern, err := p.patterns.Get(source)
	if err != nil {
		return nil, fmt.Errorf("read the Attributes Regular Expression: %w", err)
	}
	for name := range f.Attributes() {
		wanted := len(listed) == 0
		if p.Pattern.String() != "" {
			if wanted, err = pattern.Matches(name); err != nil {
				return nil, err
			}
		}
		if wanted && !isCore(name) && !slices.Contains(listed, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range coreAttributes {
		if _, has := f.Lookup(name); has && p.IncludeCore && !slices.Contains(listed, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (p *AttributesToCSV) appendRow(row []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			row = append(row, ',')
		}
		if p.EscapeFormulas {
			cell = csvformat.Defused(cell)
		}
		if strings.ContainsAny(cell, ",\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		row = append(row, cell...)
	}
	return row
}
