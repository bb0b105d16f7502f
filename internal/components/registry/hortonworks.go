package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// HortonworksSchemaRegistry finds Avro schemas in the Schema Registry of Hortonworks or Cloudera: by name with a
// version or a branch, or by the ids in a reference. It only reads.
//
// While the registry is down or refuses the credentials, steps wait and nothing fails. A name or id that it does not
// have fails the FlowFile or message that names it.
type HortonworksSchemaRegistry struct {
	// The registry's API, such as http://registry:9090/api/v1. With several, separated by commas, the next is asked when
	// one fails.
	URLs string `prop:"url,env" was:"Schema Registry URL"`
	remote
	// The user, for HTTP's basic authentication.
	User string `prop:"basic-auth-username,optional" was:"Basic Authentication Username"`
	// That user's password.
	Password sdk.Secret `prop:"basic-auth-password" was:"Basic Authentication Password" when:"basic-auth-username"`
	// Gives a Kerberos principal and keytab.
	KerberosService sdk.Unsupported `prop:"kerberos-credentials-service" was:"Kerberos Credentials Service" why:"Weir has no Kerberos; use basic authentication or a client certificate"`
	// The Kerberos principal.
	KerberosPrincipal sdk.Unsupported `prop:"kerberos-principal" was:"Kerberos Principal" why:"Weir has no Kerberos; use basic authentication or a client certificate"`
	// That principal's password.
	KerberosPassword sdk.Unsupported `prop:"kerberos-password" was:"Kerberos Password" why:"Weir has no Kerberos; use basic authentication or a client certificate"`
}

// Validate checks the settings.
func (s *HortonworksSchemaRegistry) Validate() error {
	return s.prepare("url", s.URLs, s.User, s.Password)
}

// Open makes the client.
func (s *HortonworksSchemaRegistry) Open(_ context.Context, env *sdk.Env) error {
	// It answers 400 when its own database fails, so that is no word on the schema.
	const entityNotFound = 1101
	s.open(env, s.fetch, func(r *refusal) bool { return r.status == http.StatusNotFound && r.code == entityNotFound })
	return nil
}

// Verify lists the kinds of schema that each server knows.
func (s *HortonworksSchemaRegistry) Verify(ctx context.Context) error {
	return verify[hortonworksList](ctx, &s.client, "/schemaregistry/schemaproviders")
}

type hortonworksList struct {
	Entities array[struct{}] `json:"entities"`
}

func (h hortonworksList) complete() bool { return h.Entities.complete() }

// hortonworksName is what the versions of one schema share.
type hortonworksName struct {
	ID       int64 `json:"id"`
	Metadata struct {
		Name string `json:"name"`
		Type string `json:"type"`
	} `json:"schemaMetadata"`
}

func (h hortonworksName) complete() bool { return h.Metadata.Name != "" }

type hortonworksVersion struct {
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	Text    string `json:"schemaText"`
}

func (h hortonworksVersion) complete() bool { return h.Name != "" && h.Text != "" }

// source finds the other schemas that this one uses, which its own text lists.
func (h hortonworksVersion) source() source {
	var schema struct {
		Includes []struct {
			Name    string      `json:"name"`
			Version json.Number `json:"version"`
		} `json:"includeSchemas"`
	}
	_ = json.Unmarshal([]byte(h.Text), &schema) // the schema's parser tells what is wrong, or which type is unknown
	s := source{text: h.Text}
	for _, include := range schema.Includes {
		version, _ := include.Version.Int64() // without one, or with -1, it is the latest
		s.uses = append(s.uses, record.SchemaID{Name: include.Name, Version: int(max(version, 0))})
	}
	return s
}

func (s *HortonworksSchemaRegistry) fetch(ctx context.Context, id record.SchemaID) (_ *record.Schema, err error) {
	var name hortonworksName
	if id.Number == 0 && id.NameNumber != 0 {
		if name, err = get[hortonworksName](ctx, &s.client, fmt.Sprint("/schemaregistry/schemasById/", id.NameNumber)); err != nil {
			return nil, err
		}
		id.Name = name.Metadata.Name
	}
	version, err := s.version(ctx, id)
	if err == nil && !name.complete() {
		name, err = get[hortonworksName](ctx, &s.client, namePath(version.Name))
	}
	if err != nil {
		return nil, err
	}
	if err := checkType(name.Metadata.Type); err != nil {
		return nil, err
	}
	id = record.SchemaID{Name: version.Name, Branch: id.Branch, Version: version.Version, Number: version.ID, NameNumber: name.ID}
	return compile(version.source(), id, func(used record.SchemaID) (source, error) {
		version, err := s.version(ctx, used)
		return version.source(), err
	})
}

func (s *HortonworksSchemaRegistry) version(ctx context.Context, id record.SchemaID) (hortonworksVersion, error) {
	path := namePath(id.Name) + "/versions/" + versionOrLatest(id.Version)
	switch {
	case id.Number != 0:
		path = fmt.Sprint("/schemaregistry/schemas/versionsById/", id.Number)
	case id.Name == "":
		return hortonworksVersion{}, errors.New("it has neither a name nor an id")
	case id.Branch != "":
		path += "?branch=" + url.QueryEscape(id.Branch)
	}
	return get[hortonworksVersion](ctx, &s.client, path)
}

func namePath(name string) string { return "/schemaregistry/schemas/" + url.PathEscape(name) }
