package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ConfluentSchemaRegistry finds Avro schemas in Confluent's Schema Registry, or one with the same API: by subject and
// version, or by the id that starts a message. It only reads.
//
// While the registry is down or refuses the credentials, steps wait and nothing fails. A subject or id that it does
// not have fails the FlowFile or message that names it.
type ConfluentSchemaRegistry struct {
	// The servers of the registry, with commas between them. When one fails, the next is asked.
	URLs string `prop:"Schema Registry URLs,env" was:"url" default:"http://localhost:8081"`
	remote
	// BASIC sends a user and password with each request.
	Authentication string `prop:"Authentication Type" was:"authentication-type" default:"NONE" values:"BASIC|NONE"`
	// The user, or the API key.
	User string `prop:"Username" was:"username" when:"Authentication Type=BASIC"`
	// The password, or the API secret.
	Password sdk.Secret `prop:"Password" was:"password" when:"Authentication Type=BASIC"`
	// A property named request.header.NAME is sent as that header with each request.
	Headers sdk.Dynamic[sdk.Secret]
}

const headerPrefix = "request.header."

// Validate checks the settings.
func (s *ConfluentSchemaRegistry) Validate() error {
	problems := []error{s.prepare("Schema Registry URLs", s.URLs, s.User, s.Password)}
	headerName := regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")
	for _, property := range s.Headers {
		name, prefixed := strings.CutPrefix(property.Name, headerPrefix)
		value := strings.TrimSpace(property.Value.Reveal()) // a token from a file ends with a line break
		switch {
		case !prefixed:
			problems = append(problems, sdk.Invalid(property.Name, "is not a property of ConfluentSchemaRegistry; a header is named %sNAME", headerPrefix))
		case !headerName.MatchString(name):
			problems = append(problems, sdk.Invalid(property.Name, "does not end with the name of an HTTP header"))
		case value == "" || strings.ContainsFunc(value, unicode.IsControl):
			problems = append(problems, sdk.Invalid(property.Name, "must be one line of text"))
		case s.User != "" && strings.EqualFold(name, "Authorization"):
			problems = append(problems, sdk.Invalid(property.Name, "cannot be set when the Authentication Type is BASIC"))
		default:
			s.client.header.Set(name, value)
		}
	}
	return errors.Join(problems...)
}

// Open makes the client.
func (s *ConfluentSchemaRegistry) Open(_ context.Context, env *sdk.Env) error {
	s.open(env, s.fetch, func(r *refusal) bool {
		// No such subject, version or schema; and a version or subject that cannot be one.
		return slices.Contains([]int{40401, 40402, 40403, 42202, 42208}, r.code)
	})
	return nil
}

// Verify lists the subjects on each server.
func (s *ConfluentSchemaRegistry) Verify(ctx context.Context) error {
	return verify[array[string]](ctx, &s.client, "/subjects?limit=1")
}

type array[T any] []T

func (a array[T]) complete() bool { return a != nil }

type subjectVersion struct {
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// confluentSchema is the answer about an id, or about a version of a subject.
type confluentSchema struct {
	subjectVersion
	ID         int64            `json:"id"`
	Type       string           `json:"schemaType"`
	Text       string           `json:"schema"`
	References []subjectVersion `json:"references"`
}

func (c confluentSchema) complete() bool { return c.Text != "" }

func (c confluentSchema) source() (source, error) {
	s := source{text: c.Text}
	for _, reference := range c.References {
		s.uses = append(s.uses, record.SchemaID{Name: reference.Subject, Version: reference.Version})
	}
	return s, checkType(c.Type)
}

func (s *ConfluentSchemaRegistry) fetch(ctx context.Context, id record.SchemaID) (_ *record.Schema, err error) {
	var found confluentSchema
	switch {
	case id.Branch != "":
		return nil, errors.New("a Confluent registry has no branches")
	case id.Number != 0:
		found, err = s.byID(ctx, id.Number)
	case id.Name != "":
		found, err = get[confluentSchema](ctx, &s.client, subjectPath(id))
	default:
		return nil, errors.New("a Confluent registry finds a schema by its subject, or by an id that needs no version")
	}
	if err != nil {
		return nil, err
	}
	top, err := found.source()
	if err != nil {
		return nil, err
	}
	id = record.SchemaID{Name: found.Subject, Version: found.Version, Number: found.ID}
	return compile(top, id, func(used record.SchemaID) (source, error) {
		// A version that was deleted softly still serves the schemas that refer to it.
		found, err := get[confluentSchema](ctx, &s.client, subjectPath(used)+"?deleted=true")
		if err != nil {
			return source{}, err
		}
		return found.source()
	})
}

func subjectPath(id record.SchemaID) string {
	return "/subjects/" + url.PathEscape(id.Name) + "/versions/" + versionOrLatest(id.Version)
}

func versionOrLatest(version int) string {
	if version == 0 {
		return "latest"
	}
	return strconv.Itoa(version)
}

// byID also asks for the schema's subject, if the answer names none. Old registries cannot tell it, and a user may have
// no right to know it; the schema then has no name.
func (s *ConfluentSchemaRegistry) byID(ctx context.Context, id int64) (confluentSchema, error) {
	path := fmt.Sprint("/schemas/ids/", id)
	found, err := get[confluentSchema](ctx, &s.client, path)
	if found.ID = id; err != nil || found.Subject != "" {
		return found, err
	}
	places, err := get[array[subjectVersion]](ctx, &s.client, path+"/versions")
	if len(places) > 0 {
		found.subjectVersion = places[0]
	}
	if r, ok := errors.AsType[*refusal](err); ok && r.status < http.StatusInternalServerError && r.status != http.StatusTooManyRequests {
		return found, nil
	}
	return found, err
}
