package text

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/memo"
	"github.com/weirflow/weir/sdk"
)

const (
	attrRoute = "RouteText.Route"
	attrGroup = "RouteText.Group"

	toEachName = "Route to each matching Property Name"
	ifAllMatch = "Route to 'matched' if line matches all conditions"
)

// RouteText sorts the lines of a text by conditions, and makes one FlowFile for each relationship and group.
//
// Lines keep their order and their endings, which are LF, CR or CRLF. Content of any size streams. A line may have
// 128 MB, and one FlowFile can give at most 100,000 others.
type RouteText struct {
	// Each property of your own is a condition: what a line is compared with, as the Matching Strategy says.
	Conditions sdk.Dynamic[sdk.Expr[string]]
	// With "Route to each matching Property Name", each condition is a relationship, and a line that meets several goes
	// to each of them. The other two send it to "matched" if it meets all of the conditions, or any.
	Strategy string `prop:"Routing Strategy" default:"Route to each matching Property Name" values:"Route to each matching Property Name|Route to 'matched' if line matches all conditions|Route to 'matched' if lines matches any condition"`
	// How a line is compared. With Satisfies Expression, a condition gives true or false. Besides attributes it can read
	// line, which has its spaces but not its ending, and lineNo, which counts from 1.
	Matching string `prop:"Matching Strategy" values:"Satisfies Expression|Starts With|Ends With|Contains|Equals|Matches Regular Expression|Contains Regular Expression"`
	// The character set of the content, before and after. A byte-order mark overrides it for reading.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	// Compare and group a line without the spaces at its ends. It is passed on with them.
	Trim bool `prop:"Ignore Leading/Trailing Whitespace" default:"true"`
	// Compare letters in either case. In a regular expression that is ASCII letters, unless it has (?u).
	AnyCase bool `prop:"Ignore Case" default:"false" when:"Matching Strategy=Starts With|Ends With|Contains|Equals|Matches Regular Expression|Contains Regular Expression"`
	// Lines share a FlowFile only if the groups of this expression match the same in them. It must match the whole line,
	// as (.*?),.* does for a first column. RouteText.Group gets the groups, joined by ", ".
	Grouping *java.Regex `prop:"Grouping Regular Expression,optional"`

	// Lines that meet all of the conditions, or any, as the strategy asks.
	Matched sdk.Rel `when:"Routing Strategy=Route to 'matched' if line matches all conditions|Route to 'matched' if lines matches any condition"`
	// Lines that go nowhere else.
	Unmatched sdk.Rel
	// The FlowFile whose lines were sorted.
	Original sdk.Rel

	regexes *memo.Cache[*java.Regex]
}

func (p *RouteText) Validate() error {
	const regexesKept = 256
	flags := ""
	if p.AnyCase {
		flags = "i"
	}
	p.regexes = memo.New(regexesKept, func(text string) (*java.Regex, error) { return compileWithFlags(text, flags) })

	var problems []error
	if len(p.Conditions) == 0 {
		problems = append(problems, sdk.Invalid("Matching Strategy", "has nothing to compare lines with; add a property of your own"))
	}
	if p.Grouping != nil && p.Grouping.GroupCount() == 0 {
		problems = append(problems, sdk.Invalid("Grouping Regular Expression", "needs a group in (...)"))
	}
	for _, condition := range p.Conditions {
		if p.Matching == satisfiesExpression && !condition.Value.IsCondition() {
			problems = append(problems, sdk.Invalid(condition.Name,
				"must be one expression that gives true or false, such as ${line:contains('ERROR')}, with nothing around it"))
		} else if isConstant(condition.Value) {
			if _, err := p.testFor(condition.Value, nil); err != nil {
				problems = append(problems, sdk.Invalid(condition.Name, "is not valid: %v", err))
			}
		}
	}
	return errors.Join(problems...)
}

func (p *RouteText) Routes() (routes []sdk.Rel) {
	for i := 0; p.Strategy == toEachName && i < len(p.Conditions); i++ {
		routes = append(routes, sdk.NewRel(p.Conditions[i].Name))
	}
	return routes
}

func (p *RouteText) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	tests := make([]lineTest, len(p.Conditions))
	for i, condition := range p.Conditions {
		var err error
		if tests[i], err = p.testFor(condition.Value, f); err != nil {
			return sdk.Rel{}, fmt.Errorf("condition %q: %w", condition.Name, err)
		}
	}
	routes := p.Routes()
	var chosen []sdk.Rel
	err := sortLines(f, p.Charset, p.Grouping != nil, func(bins *lineBins) error {
		return p.eachLine(ctx, f, func(l *line, whole []byte) (err error) {
			if chosen, err = p.choose(chosen[:0], routes, tests, l); err != nil {
				return err
			}
			group, err := p.groupOf(l.compared)
			if err != nil {
				return err
			}
			return bins.add(chosen, group, whole, l.text != "")
		})
	})
	if err != nil {
		return sdk.Rel{}, err
	}
	f.Set(attrRoute, p.Original.String())
	return p.Original, nil
}

// eachLine gives visit each line, and its bytes with the ending.
func (p *RouteText) eachLine(ctx context.Context, f *sdk.File, visit func(l *line, whole []byte) error) error {
	blocks := bufio.NewScanner(p.Charset.NewStrictReader(f.Content()))
	blocks.Buffer(make([]byte, min(f.Size()+1, smallContent)), formats.MaxHeld)
	searched := 0 // of a line that is longer than one read
	blocks.Split(func(data []byte, atEOF bool) (size int, _ []byte, _ error) {
		if size = len(data); !atEOF {
			if size = wholeLines(data[searched:]); size == 0 {
				searched = max(len(data)-len("\r\n"), 0)
				return 0, nil, nil
			}
			size += searched
		}
		if searched = 0; size == 0 {
			return 0, nil, io.EOF
		}
		return size, data[:size], nil
	})
	l := &line{File: f}
	for blocks.Scan() {
		text := blocks.Text() // a copy, since an expression may keep what it is given
		for ends := newLineEnds(blocks.Bytes()); ends.more(); {
			whole, ending := ends.line()
			l.text, text = text[:len(whole)-ending], text[len(whole):]
			if l.compared = l.text; p.Trim {
				l.compared = java.Trim(l.text)
			}
			l.number++
			if err := errors.Join(ctx.Err(), visit(l, whole)); err != nil {
				return fmt.Errorf("line %d: %w", l.number, err)
			}
		}
	}
	if errors.Is(blocks.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %s", l.number+1, sdk.Size(formats.MaxHeld))
	}
	return blocks.Err()
}

// choose appends the relationships that a line goes to.
func (p *RouteText) choose(chosen, routes []sdk.Rel, tests []lineTest, l *line) ([]sdk.Rel, error) {
	for i, test := range tests {
		switch met, err := test(l); {
		case err != nil:
			return nil, fmt.Errorf("condition %q: %w", p.Conditions[i].Name, err)
		case met && p.Strategy == toEachName:
			chosen = append(chosen, routes[i])
		case met && (p.Strategy != ifAllMatch || i == len(tests)-1):
			return append(chosen, p.Matched), nil
		case !met && p.Strategy == ifAllMatch:
			return append(chosen, p.Unmatched), nil
		}
	}
	if len(chosen) == 0 {
		chosen = append(chosen, p.Unmatched)
	}
	return chosen, nil
}

// lineGroup is what the Grouping Regular Expression found. The lengths keep "a, b" and "c" apart from "a" and "b, c".
type lineGroup struct{ name, lengths string }

func (p *RouteText) groupOf(text string) (g lineGroup, _ error) {
	if p.Grouping == nil {
		return g, nil
	}
	match, err := p.Grouping.MatchSubmatchIndex(text)
	if match == nil {
		return g, err
	}
	values := make([]string, 0, 8)
	for i := 1; i <= p.Grouping.GroupCount(); i++ {
		value, _ := group(text, match, i)
		values, g.lengths = append(values, value), g.lengths+strconv.Itoa(len(value))+" "
	}
	g.name = strings.Join(values, ", ")
	return g, nil
}
