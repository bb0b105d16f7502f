package content

import (
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/memo"
	"github.com/weirflow/weir/sdk"
)

const attrRoute = "RouteOnContent.Route"

// RouteOnContent sends a FlowFile to each relationship whose regular expression matches its content.
//
// The attribute RouteOnContent.Route names the relationship. A byte-order mark is no part of the text.
type RouteOnContent struct {
	// A Java regular expression, named after its relationship. The result of a ${...} in it stands for itself.
	Patterns sdk.Dynamic[sdk.Expr[string]]
	// Whether an expression must match all of the text, or any part.
	Requirement string `prop:"Match Requirement" values:"content must match exactly|content must contain match" default:"content must match exactly"`
	// The encoding of the content.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	// How much of the content's start is looked at.
	BufferSize sdk.Size `prop:"Content Buffer Size" default:"1 MB" max:"256 MB"`

	// FlowFiles that no expression matches.
	Unmatched sdk.Rel

	compiled *memo.Cache[*java.Regex]
}

func (p *RouteOnContent) Validate() error {
	const varyingPatterns = 256
	p.compiled = memo.New(len(p.Patterns)+varyingPatterns, java.CompileRegex)
	var problems []error
	for _, pattern := range p.Patterns {
		if pattern.Name == "unmatched" {
			problems = append(problems, sdk.Invalid(pattern.Name, "is the relationship for what nothing matches; choose another name"))
		} else if text, constant := pattern.Value.Constant(); constant {
			if _, err := p.compiled.Get(text); err != nil {
				problems = append(problems, sdk.Invalid(pattern.Name, "is no regular expression: %v", err))
			}
		}
	}
	return errors.Join(problems...)
}

func (p *RouteOnContent) Routes() (routes []sdk.Rel) {
	for _, pattern := range p.Patterns {
		routes = append(routes, sdk.NewRel(pattern.Name))
	}
	return routes
}

func (p *RouteOnContent) Transform(_ context.Context, f *sdk.File) (to sdk.Rel, _ error) {
	head, err := streams.Head(f, int64(p.BufferSize))
	if err != nil {
		return to, err
	}
	if head, err = p.Charset.DecodeFile(head); err != nil {
		return to, err
	}
	matched := make([]string, 0, 8) // on the stack
	for _, pattern := range p.Patterns {
		if ok, err := p.matches(pattern.Value, f, formats.Share(head)); err != nil {
			return to, fmt.Errorf("match %q: %w", pattern.Name, err)
		} else if ok {
			matched = append(matched, pattern.Name)
		}
	}
	to = p.Unmatched
	for i, name := range matched {
		if i == 0 {
			to = sdk.NewRel(name)
			continue
		}
		clone := f.Fork()
		clone.Set(attrRoute, name)
		clone.Route(sdk.NewRel(name))
	}
	f.Set(attrRoute, to.String())
	return to, nil
}

func (p *RouteOnContent) matches(pattern sdk.Expr[string], f *sdk.File, text string) (bool, error) {
	source, err := pattern.EvalQuoted(f, java.Quote)
	if err != nil {
		return false, err
	}
	regex, err := p.compiled.Get(source)
	switch {
	case err != nil:
		return false, err
	case p.Requirement == "content must match exactly":
		return regex.Matches(text)
	}
	return regex.Find(text)
}
