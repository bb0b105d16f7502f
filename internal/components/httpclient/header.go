package httpclient

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// header holds fields in order, with their names as they were spelt, since some servers and all attributes mind the case.
type header []record.Attribute

func (h header) get(name string) string {
	for _, field := range h {
		if strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

// with returns a copy that has one more field.
func (h header) with(name, value string) header {
	return append(slices.Clip(h), record.Attribute{Name: name, Value: value})
}

// otherwise adds a field unless it is empty, or there is one of that name.
func (h header) otherwise(name, value string) header {
	if value == "" || slices.ContainsFunc(h, func(field record.Attribute) bool { return strings.EqualFold(field.Name, name) }) {
		return h
	}
	return h.with(name, value)
}

func (h header) without(names ...string) header {
	return slices.DeleteFunc(slices.Clone(h), func(field record.Attribute) bool { return isAmong(field.Name, names...) })
}

func (h header) only(names ...string) header {
	return slices.DeleteFunc(slices.Clone(h), func(field record.Attribute) bool { return !isAmong(field.Name, names...) })
}

// check refuses what could pass for more than one field. It quotes no value, since that may be a secret.
func (h header) check() error {
	for _, field := range h {
		if !httpguts.ValidHeaderFieldName(field.Name) {
			return unfit{fmt.Errorf("%.100q cannot be the name of a header", field.Name)}
		}
		if !httpguts.ValidHeaderFieldValue(field.Value) {
			return unfit{fmt.Errorf("the header %s would have a line break or another control character", field.Name)}
		}
	}
	return nil
}

func isAmong(name string, names ...string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

// isFraming tells the headers that say where a body ends, which only the client can know.
func isFraming(name string) bool {
	return isAmong(name, "Content-Length", "Transfer-Encoding", "Trailer")
}

// withAttributes adds the attributes whose names match. An earlier response may have left its own headers among them,
// so those that steer the connection or describe the body are passed over.
func (h header) withAttributes(f *sdk.File, pattern *java.Regex, except ...string) (header, error) {
	if pattern == nil || f == nil {
		return h, nil
	}
	for name, value := range f.Attributes() {
		name = strings.TrimSpace(name)
		if isFraming(name) || slices.Contains(except, name) ||
			isAmong(name, "Host", "Connection", "Keep-Alive", "Upgrade", "TE", "Expect", "Proxy-Authorization", "Content-Type") {
			continue
		}
		if matches, err := pattern.Matches(name); err != nil {
			return nil, err
		} else if matches {
			h = h.with(name, strings.TrimSpace(value))
		}
	}
	return h, nil
}

// headerProperties are the user-named properties of a component.
type headerProperties = sdk.Dynamic[sdk.Expr[string]]

func validateHeaders(properties headerProperties) error {
	var problems []error
	for _, p := range properties {
		if !httpguts.ValidHeaderFieldName(p.Name) {
			problems = append(problems, sdk.Invalid(p.Name, "is not a property, and cannot be the name of a header"))
		} else if isFraming(p.Name) {
			problems = append(problems, sdk.Warning(p.Name, "has no effect, since that header follows from the body"))
		}
	}
	return errors.Join(problems...)
}

func evalHeaders(properties headerProperties, attributes sdk.Attributes) (header, error) {
	h := make(header, 0, len(properties))
	for _, p := range properties {
		value, err := p.Value.Eval(attributes)
		if err != nil {
			return nil, err
		}
		if !isFraming(p.Name) {
			h = append(h, record.Attribute{Name: p.Name, Value: strings.TrimSpace(value)})
		}
	}
	return h, nil
}
