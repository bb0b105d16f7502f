package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// maxExtracted bounds the groups that one expression may give for one FlowFile, since attributes stay in memory.
const maxExtracted = 100_000

// ExtractText puts what regular expressions find in the content into attributes.
//
// For a property named id, id.1 is what the first group matched, id.2 the second, id.0 the whole match, and id the same
// as id.1. A group that matched nothing, or empty text, sets no attribute.
type ExtractText struct {
	// Each property of your own is a Java regular expression, and its name starts the names of the attributes.
	Expressions sdk.Dynamic[string]
	// The character set of the content. A byte-order mark overrides it.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	// How much of the start of the text is searched. The rest is not looked at.
	MaxBuffer sdk.Size `prop:"Maximum Buffer Size" default:"1 MB" max:"256 MB"`
	// The most characters that a group gives to its attribute. The rest is cut off.
	MaxGroup int `prop:"Maximum Capture Group Length" default:"1024" min:"1"`
	// Let a letter with an accent match whether it is written as one character or two. The attributes get it as one.
	Canonical bool `prop:"Enable Canonical Equivalence" default:"false"`
	// Match ASCII letters in either case, as (?i) does.
	AnyCase bool `prop:"Enable Case-insensitive Matching" default:"false"`
	// Skip spaces and # comments in the expressions, as (?x) does.
	Comments bool `prop:"Permit Whitespace and Comments in Pattern" default:"false"`
	// Let a dot match a line ending too, as (?s) does.
	DotAll bool `prop:"Enable DOTALL Mode" default:"false"`
	// Take the expressions as plain text.
	Literal bool `prop:"Enable Literal Parsing of the Pattern" default:"false"`
	// Let ^ and $ match at each line, as (?m) does.
	Multiline bool `prop:"Enable Multiline Mode" default:"false"`
	// Apply case-insensitive matching to all letters, as (?u) does.
	UnicodeCase bool `prop:"Enable Unicode-aware Case Folding" default:"false"`
	// Let \w, \d and the like match beyond ASCII, as (?U) does.
	UnicodeClasses bool `prop:"Enable Unicode Predefined Character Classes" default:"false"`
	// Take only LF as a line ending, as (?d) does.
	UnixLines bool `prop:"Enable Unix Lines Mode" default:"false"`
	// Store the whole of the first match too.
	WholeMatch bool `prop:"Include Capture Group 0" default:"true"`
	// Store the groups of every match, and not only of the first. Their numbers count on.
	Repeating bool `prop:"Enable Repeating Capture Group" was:"extract-text-enable-repeating-capture-group|Enable repeating capture group" default:"false"`
	// Name attributes after their groups, as id.year for (?<year>...), and id.year.1 in the second match. id is then the
	// whole match, uncut. Every group must have a name.
	Named bool `prop:"Enable Named Groups" was:"extract-text-enable-named-groups|Enable named group support" default:"false"`

	// FlowFiles that got an attribute.
	Matched sdk.Rel
	// FlowFiles that got none.
	Unmatched sdk.Rel

	extractors []extractor
}

type extractor struct {
	name  string
	regex *java.Regex
	keys  []string // the attributes of the first match, by group
}

func (p *ExtractText) Validate() error {
	var problems []error
	for _, expression := range p.Expressions {
		regex, err := p.compile(expression.Value)
		switch {
		case err != nil:
			problems = append(problems, sdk.Invalid(expression.Name, "is not valid: %v", err))
		case regex.GroupCount() == 0 && !p.WholeMatch:
			problems = append(problems, sdk.Invalid(expression.Name, "needs a group in (...), since Include Capture Group 0 is false"))
		case p.Named && slices.Contains(regex.GroupNames()[1:], ""):
			problems = append(problems, sdk.Invalid(expression.Name, "has a group without a name; write (?<name>...), or (?:...) to store nothing"))
		default:
			p.extractors = append(p.extractors, extractor{expression.Name, regex, p.keys(expression.Name, regex)})
		}
	}
	return errors.Join(problems...)
}

func (p *ExtractText) compile(expression string) (*java.Regex, error) {
	flags := ""
	for i, set := range []bool{p.AnyCase, p.UnicodeCase, p.UnicodeClasses, p.DotAll, p.Multiline, p.UnixLines, p.Comments && !p.Literal} {
		if set {
			flags += "iuUsmdx"[i : i+1]
		}
	}
	if p.Canonical {
		expression = norm.NFC.String(expression)
	}
	if p.Literal {
		expression = java.Quote(expression)
	}
	return compileWithFlags(expression, flags)
}

func compileWithFlags(expression, flags string) (*java.Regex, error) {
	plain, plainErr := java.CompileRegex(expression)
	if flags == "" {
		return plain, plainErr
	}
	regex, err := java.CompileRegex("(?" + flags + ")" + expression)
	if err != nil && plainErr != nil {
		return nil, plainErr // which counts characters as the user wrote them
	}
	return regex, err
}

func (p *ExtractText) keys(name string, regex *java.Regex) []string {
	keys := make([]string, regex.GroupCount()+1)
	for i := range keys {
		if keys[i] = name + "." + strconv.Itoa(i); p.Named {
			keys[i] = name + "." + regex.GroupNames()[i]
		}
	}
	return keys
}

func (p *ExtractText) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	text, err := p.read(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	var found []record.Attribute
	for i := range p.extractors {
		if found, err = p.extract(found, &p.extractors[i], text); err != nil || ctx.Err() != nil {
			return sdk.Rel{}, fmt.Errorf("search for %q: %w", p.extractors[i].name, errors.Join(err, ctx.Err()))
		}
	}
	if len(found) == 0 {
		return p.Unmatched, nil
	}
	for i, attribute := range found {
		if !utf8.ValidString(attribute.Value) {
			return sdk.Rel{}, fmt.Errorf("what was found for %q is not UTF-8; set the Character Set of the content", attribute.Name)
		}
		found[i].Value = strings.Clone(attribute.Value) // or it would keep the content in memory
	}
	f.SetAll(lastOfEach(found))
	return p.Matched, nil
}

// lastOfEach settles a clash, such as of the properties a and a.1.
func lastOfEach(attributes []record.Attribute) []record.Attribute {
	places := make(map[string]int, len(attributes))
	for _, attribute := range attributes {
		place, seen := places[attribute.Name]
		if !seen {
			place = len(places)
			places[attribute.Name] = place
		}
		attributes[place] = attribute
	}
	return attributes[:len(places)]
}

// read returns the start of the text, up to a whole character.
func (p *ExtractText) read(f *sdk.File) (_ string, err error) {
	const firstOfAMark = 0xEF
	data := f.Input().Data
	if len(data) == 0 || data[0] >= firstOfAMark || !p.Charset.IsUTF8() {
		if data, err = io.ReadAll(io.LimitReader(p.Charset.NewStrictReader(f.Content()), int64(p.MaxBuffer)+1)); err != nil {
			return "", err
		}
	}
	if end := int(p.MaxBuffer); len(data) > end {
		for first := max(end-utf8.UTFMax+1, 0); end > first && !utf8.RuneStart(data[end]); {
			end--
		}
		data = data[:end]
	}
	if p.Canonical {
		data = norm.NFC.Bytes(data)
	}
	return formats.Share(data), nil
}

func (p *ExtractText) extract(found []record.Attribute, e *extractor, text string) ([]record.Attribute, error) {
	groups, wanted := e.regex.GroupCount(), 1
	if p.Repeating && groups > 0 {
		wanted = maxExtracted/groups + 1
	}
	matches, err := e.regex.FindAllSubmatchIndex(text, wanted)
	if len(matches)*groups > maxExtracted {
		return nil, fmt.Errorf("it finds more than the limit of %d groups", maxExtracted)
	}
	for n, match := range matches {
		for i := range groups + 1 {
			value, _ := group(text, match, i)
			key := e.keys[i]
			switch {
			case i == 0 && (n > 0 || !p.WholeMatch):
				continue
			case i == 0 && p.Named:
				found = append(found, record.Attribute{Name: e.name, Value: value})
				continue
			case value == "":
				continue
			case n > 0 && p.Named:
				key += "." + strconv.Itoa(n)
			case n > 0:
				key = e.name + "." + strconv.Itoa(n*groups+i)
			}
			value = firstCharacters(value, p.MaxGroup)
			if found = append(found, record.Attribute{Name: key, Value: value}); n == 0 && i == 1 && !p.Named {
				found = append(found, record.Attribute{Name: e.name, Value: value})
			}
		}
	}
	return found, err
}

// firstCharacters counts as Java does, in UTF-16 code units, but cuts no character in half.
func firstCharacters(text string, count int) string {
	if len(text) <= count {
		return text
	}
	for i, r := range text {
		if count -= utf16.RuneLen(r); count < 0 {
			return text[:i]
		}
	}
	return text
}
