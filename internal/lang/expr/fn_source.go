package expr

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

// maxNestedEvaluations bounds evaluateELString in depth and in breadth at once.
const maxNestedEvaluations = 1000

// sourceFunctions take their values from somewhere other than a subject.
var sourceFunctions = map[string]function{
	"now":     generator(dateKind, func() value { return date(time.Now().UnixMilli()) }),
	"UUID":    generator(textKind, func() value { return text(uuid.NewString()) }),
	"random":  generator(wholeKind, func() value { return whole(rand.Int64()) }),
	"nextInt": generator(wholeKind, func() value { return whole(nextInt.Add(1) - 1) }),
	"thread":  generator(textKind, goroutineName),

	"ip":            alone().gives(textKind, func(*call) (evaluator, error) { return hostFact(hostAddress), nil }),
	"hostname":      alone(booleanKind).lastOptional(1).gives(textKind, hostname),
	"literal":       alone(anyKind).gives(textKind, literal),
	"getStateValue": alone(textKind).gives(textKind, getStateValue),
	"getUri":        alone(textKind, textKind, textKind, textKind, textKind, textKind, textKind).gives(textKind, getURI),

	"evaluateELString": on(textKind).gives(textKind, evaluateELString),
}

// nextInt counts for the whole process, as NiFi's does.
var nextInt atomic.Int64

func generator(result kind, generate func() value) function {
	return alone().gives(result, func(*call) (evaluator, error) {
		return func(scope) (value, error) { return generate(), nil }, nil
	})
}

// goroutineName tells concurrent workers apart, which is what flows use thread() for.
func goroutineName() value {
	var stack [40]byte
	name, _, _ := strings.Cut(string(stack[:runtime.Stack(stack[:], false)]), " [")
	return text(strings.Replace(name, " ", "-", 1))
}

// literal gives text, and as in NiFi that is "null" for null.
func literal(c *call) (evaluator, error) {
	arg := c.args[0].eval
	return func(s scope) (value, error) {
		v, err := arg(s)
		return text(v.String()), err
	}, nil
}

func getStateValue(c *call) (evaluator, error) {
	return func(s scope) (value, error) {
		name, err := c.args[0].eval(s)
		state, ok := s.attributes.(interface{ StateValue(string) (string, bool) })
		if err != nil || name.isNull() || !ok {
			return null, err
		}
		return textIf(state.StateValue(name.text)), nil
	}, nil
}

// evaluateELString cannot read parameters, so that data cannot choose which one to reveal.
func evaluateELString(c *call) (evaluator, error) {
	templates := memo[*Template]{compile: func(source string) (*Template, error) {
		inner := compiler{Options: Options{Fallback: c.compiler.Fallback}, functions: c.compiler.functions, source: source}
		return inner.template()
	}}
	return func(s scope) (value, error) {
		source, err := c.subject.eval(s)
		if err != nil || source.isNull() {
			return null, err
		}
		outermost := s.nestedLeft == nil
		if outermost {
			s.nestedLeft = new(maxNestedEvaluations)
		}
		if *s.nestedLeft--; *s.nestedLeft < 0 {
			return null, fmt.Errorf("it ran more than the limit of %d times; does the text refer to itself?", maxNestedEvaluations)
		}
		t, err := templates.get(source)
		result := ""
		if err == nil {
			result, err = t.eval(s, nil)
		}
		if err != nil && outermost { // The inner place is in other text, so add this one.
			err = errorAt(c.compiler.source, c.offset, fmt.Errorf("%s: in its subject, %w", c.name, err))
		}
		return text(result), err
	}, nil
}

func hostFact(get func() (string, error)) evaluator {
	return func(scope) (value, error) {
		fact, err := get()
		return text(fact), err
	}
}

func hostname(c *call) (evaluator, error) {
	qualified, ok := c.arg(0, no).constantValue()
	switch {
	case !ok:
		return nil, errors.New("the argument must be true or false, not an expression")
	case qualified.isTrue():
		return hostFact(qualifiedHostName), nil
	}
	return hostFact(hostName), nil
}

var hostName = sync.OnceValues(os.Hostname)

// qualifiedHostName is the plain name when the resolver knows no better.
var qualifiedHostName = sync.OnceValues(func() (string, error) {
	name, err := hostName()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if canonical, err := net.DefaultResolver.LookupCNAME(ctx, name); err == nil {
		name = strings.TrimSuffix(canonical, ".")
	}
	return name, nil
})

// hostAddress is the first IPv4 address that another host could reach, or else loopback.
var hostAddress = sync.OnceValues(func() (string, error) {
	addresses, err := net.InterfaceAddrs()
	for _, address := range addresses {
		if a, ok := address.(*net.IPNet); ok && a.IP.To4() != nil && a.IP.IsGlobalUnicast() {
			return a.IP.String(), nil
		}
	}
	return "127.0.0.1", err
})
