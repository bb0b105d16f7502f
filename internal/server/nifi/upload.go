package nifi

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	source "github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/convert"
	"github.com/weirflow/weir/internal/nifi/format"
	"github.com/weirflow/weir/internal/nifi/importer"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/workspace"
	"github.com/weirflow/weir/internal/units"
)

const (
	maxFile = 24 << 20
	maxBody = maxFile/3*4 + api.DefaultBody
	// fileField is to blame for what is wrong with the file.
	fileField = "body.base64"
)

// Upload is one of NiFi's files.
type Upload struct {
	Base64     string            `json:"base64" doc:"Its bytes, gzipped or not. Its format is told from them."`
	File       string            `json:"file,omitempty" maxLength:"255" doc:"Its name, for the report, and for a flow that has none."`
	Key        string            `json:"key,omitempty" maxLength:"1000" doc:"NiFi's sensitive-properties key, or its line of nifi.properties, to decrypt its values. It is not kept."`
	Parameters map[string]string `json:"parameters,omitempty" doc:"Values for parameters of the import, such as those that its report lists as needs."`
}

// conversion is an upload as a flow.
type conversion struct {
	name   string
	text   []byte
	values map[string]string // of parameters, the secret ones too
	report source.Report
	file   string
	// encrypted counts the values that the key would have opened.
	encrypted int
}

func (r routes) convert(ctx context.Context, u Upload) (*conversion, error) {
	data, err := base64.StdEncoding.DecodeString(u.Base64)
	if err != nil {
		return nil, api.Invalid(fileField, "%v", err)
	} else if len(data) > maxFile {
		return nil, api.Refuse(http.StatusRequestEntityTooLarge, "the file is larger than %s; gzip it", units.Size(maxFile)).In(fileField)
	}
	if u.Key != "" {
		if u.Key, err = format.KeyIn(u.Key); err != nil {
			return nil, api.Invalid("body.key", "%v", err)
		}
	}
	stem, _, _ := strings.Cut(path.Base("/"+u.File), ".")
	options := convert.Options{Catalog: r.Catalog.Now(), Name: strings.Trim(stem, "/"), File: workspace.FileName}
	result, err := importer.Import(data, importer.Options{Options: options, Key: u.Key})
	if _, ofKey := errors.AsType[format.KeyError](err); ofKey {
		return nil, api.Invalid("body.key", "%v", err)
	} else if err != nil {
		return nil, api.Invalid(fileField, "%v", err)
	}
	result.SecretsSupplied()
	c := &conversion{name: result.Flow.Name.Value, values: map[string]string{}, report: result.Report, file: u.File}
	if c.text, err = importer.Text(result.Flow); err != nil {
		return nil, api.Invalid(fileField, "%v", err)
	} else if u.Key == "" && len(c.report.Needs) > 0 {
		c.encrypted = countEncrypted(data)
	}
	maps.Copy(c.values, result.Secrets)
	maps.Copy(c.values, u.Parameters)
	declared := parametersOf(&result.Flow.Group)
	for _, name := range slices.Sorted(maps.Keys(u.Parameters)) {
		if declared[name] == nil {
			return nil, api.Invalid("body.parameters."+name, "the import declares no parameter %.200q", name)
		}
	}
	api.Note(ctx, "a %s with %d processors", c.report.Format, c.report.Processors)
	return c, nil
}

// model returns a copy of the flow, in which secret parameters have their values. The workspace takes those out.
func (c *conversion) model() *flow.Flow {
	f, _ := flow.Parse(c.text) // it was read before
	declared := parametersOf(&f.Group)
	for name, value := range c.values {
		supply(declared[name], value)
	}
	return f
}

// countEncrypted counts the values of a file that NiFi's default key does not open.
func countEncrypted(data []byte) int {
	f, err := format.Read(data)
	if err != nil {
		return 0 // it was read before
	}
	_ = format.Decrypt(f, "") // what stays is counted
	return len(format.Encrypted(f))
}

// parametersOf returns the parameters of a group and of those within it, by name.
func parametersOf(root *flow.Group) map[string][]*flow.Parameter {
	all := map[string][]*flow.Parameter{}
	for groups := []*flow.Group{root}; len(groups) > 0; groups = groups[1:] {
		g := groups[0]
		for i := range g.Parameters {
			name := g.Parameters[i].Name.Value
			all[name] = append(all[name], &g.Parameters[i])
		}
		for i := range g.Groups {
			groups = append(groups, &g.Groups[i])
		}
	}
	return all
}

// supply gives a value to the parameters of one name. NiFi's contexts may share a name, so if some of them lack a
// value, it is for those alone.
func supply(alike []*flow.Parameter, value string) {
	lacks := func(p *flow.Parameter) bool { return p.Value == nil || p.Value.Value == "" }
	isNeed := slices.ContainsFunc(alike, lacks)
	for _, p := range alike {
		if !isNeed || lacks(p) {
			p.Value = &flow.Text{Value: value}
		}
	}
}
