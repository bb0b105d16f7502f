package judge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// caseFile is the cases of one type. What stands before the first is part of each.
type caseFile struct {
	path, typeName string
	opening        string
	cases          []*testCase
}

// testCase is a case as written. Its text is read anew for each trial, whose folder and database fill in its {{names}}.
type testCase struct {
	file       *caseFile
	name, text string
}

const heading = "\n== "

func readCases(t *testing.T) (files []*caseFile) {
	paths, _ := filepath.Glob("cases/*.txt") // the pattern is valid
	if len(paths) == 0 {
		t.Fatal("there is no cases/*.txt")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sections := strings.Split("\n"+string(data), heading)
		f := &caseFile{path: path, typeName: strings.TrimSuffix(filepath.Base(path), ".txt"), opening: sections[0]}
		for _, section := range sections[1:] {
			name, text, _ := strings.Cut(section, "\n")
			f.cases = append(f.cases, &testCase{f, name, text})
		}
		files = append(files, f)
	}
	return files
}

func (f *caseFile) write() error {
	var text strings.Builder
	text.WriteString(f.opening)
	for _, c := range f.cases {
		text.WriteString(heading + c.name + "\n" + c.text)
	}
	return os.WriteFile(f.path, []byte(text.String()[1:]), 0o666)
}

// script is what a case says to do.
type script struct {
	processor component
	steps     []step
	databases []string
	only      string // the major version, if the other has no such setting
	invalid   bool   // NiFi refuses the settings
	together  bool   // all inputs are queued before one run
	intended  []string
	recorded  []string // the differences that are intended
}

type component struct {
	Type       string     `json:"type"`
	Properties []property `json:"properties,omitempty"`
	Annotation string     `json:"annotation,omitempty"`
}

type property struct {
	Names   []string   `json:"names"` // as each version shows it
	Value   string     `json:"value"`
	Service *component `json:"service,omitempty"`
}

// step is an action: in, avro, poll, sql, rows or file.
type step struct {
	action, argument, text string
	attributes             map[string]string
}

func (s step) isInput() bool { return s.action == "in" || s.action == "avro" }

// statement is a line, with the lines that are indented under it.
type statement struct {
	line  string
	under []statement
}

func statements(lines []string) (all []statement) {
	for len(lines) > 0 {
		end := 1
		var under []string
		for ; end < len(lines) && strings.HasPrefix(lines[end], "  "); end++ {
			under = append(under, lines[end][2:])
		}
		if line := lines[0]; line != "" && line[0] != '#' {
			all = append(all, statement{line, statements(under)})
		}
		lines = lines[end:]
	}
	return all
}

// reader turns statements into a script, and gathers their mistakes.
type reader struct {
	script
	names map[string]string
	errs  []error
}

// read returns the case's script. The names are those that its surroundings define.
func (c *testCase) read(names map[string]string) (*script, error) {
	r := reader{names: names}
	r.processor.Type = c.file.typeName
	for _, s := range statements(strings.Split(c.file.opening+"\n"+c.text, "\n")) {
		r.statement(s)
	}
	return &r.script, errors.Join(r.errs...)
}

var (
	actionPattern = regexp.MustCompile(`^(in|sql|rows|(?:avro|file) .+?):( .*|)$`)
	namePattern   = regexp.MustCompile(`\{\{[a-z-]+\}\}`)
)

func (r *reader) statement(s statement) {
	if match := actionPattern.FindStringSubmatch(s.line); match != nil {
		action, argument, _ := strings.Cut(match[1], " ")
		next := step{action, r.text(argument), r.text(match[2]), map[string]string{}}
		for _, attribute := range s.under {
			name, value := r.pair(attribute.line)
			next.attributes[name] = value
		}
		r.steps = append(r.steps, next)
		return
	}
	switch word, rest, _ := strings.Cut(s.line, " "); {
	case strings.HasPrefix(rest, "="): // a user's property may have any name
		r.set(&r.processor, s)
	case word == "poll":
		r.steps = append(r.steps, step{action: word})
	case word == "processor":
		r.processor.Type = rest
	case word == "annotation":
		r.processor.Annotation = r.text(rest)
	case word == "define":
		name, value := r.pair(rest)
		r.names[name] = value
	case word == "databases":
		r.databases = strings.Fields(rest)
	case word == "only":
		r.only = rest
	case word == "invalid":
		r.invalid = true
	case word == "together":
		r.together = true
	case word == "intended":
		r.intended = append(r.intended, strings.Fields(rest)...)
	case word == arrow:
		r.recorded = append(r.recorded, rest)
	default:
		r.set(&r.processor, s)
	}
}

// set adds a property, or replaces one that the file's opening gave.
func (r *reader) set(c *component, s statement) {
	line, isService := strings.CutPrefix(s.line, "service ")
	name, value := r.pair(line)
	p := property{Names: strings.Split(name, " | "), Value: value}
	if isService {
		p.Service = &component{Type: value}
		for _, own := range s.under {
			r.set(p.Service, own)
		}
	} else if len(s.under) > 0 {
		r.errs = append(r.errs, fmt.Errorf("nothing can stand under %q", s.line))
	}
	c.Properties = slices.DeleteFunc(c.Properties, func(earlier property) bool { return earlier.Names[0] == p.Names[0] })
	c.Properties = append(c.Properties, p)
}

func (r *reader) pair(line string) (name, value string) {
	name, value, ok := strings.Cut(line, " =")
	if !ok {
		r.errs = append(r.errs, fmt.Errorf("%q is neither NAME = VALUE nor an action", line))
	}
	return r.text(name), r.text(value)
}

// text reads a value, which is a Go string if it starts with a quote.
func (r *reader) text(written string) string {
	text := strings.TrimSpace(written)
	if strings.HasPrefix(text, `"`) {
		var err error
		if text, err = strconv.Unquote(text); err != nil {
			r.errs = append(r.errs, fmt.Errorf("%s is not a Go string", written))
		}
	}
	return namePattern.ReplaceAllStringFunc(text, func(name string) string {
		value, ok := r.names[strings.Trim(name, "{}")]
		if !ok {
			r.errs = append(r.errs, fmt.Errorf("%s is not defined", name))
		}
		return value
	})
}

func (s *script) hasInput() bool { return slices.ContainsFunc(s.steps, step.isInput) }
