package elasticsearch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/kit/documents"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	headerPrefix = "HEADER:"
	bulkPrefix   = "BULK:"
)

// Target is the properties that every processor has.
type Target struct {
	// The cluster.
	Client ClientService `prop:"Client Service" was:"el-rest-client-service"`
	// The index, alias or data stream.
	Index sdk.Expr[string] `prop:"Index" was:"el-rest-fetch-index"`
	// The document type, for Elasticsearch 6 and older.
	Type sdk.Expr[string] `prop:"Type,optional" was:"el-rest-type"`
	// The longest string in JSON that the step reads.
	MaxString sdk.Size `prop:"Max JSON Field String Length" default:"20 MB" min:"1 B"`

	json *json.Documents
}

func (t *Target) prepare() { t.json = json.NewDocuments(int(t.MaxString)) }

// readJSON evaluates a property that holds JSON. The result is null if that is blank.
func (t *Target) readJSON(name string, property sdk.Expr[string], attributes sdk.Attributes) (value record.Value, err error) {
	filled, err := documents.Fill(property, attributes)
	if err == nil && strings.TrimSpace(filled.Text) != "" {
		value, err = t.json.Read([]byte(filled.Text))
	}
	if err != nil {
		return value, fmt.Errorf("the %s is not JSON: %w", name, err)
	}
	return value, nil
}

// checkJSON refuses a property without expressions that is not JSON.
func (t *Target) checkJSON(name string, property sdk.Expr[string]) error {
	if _, constant := property.Constant(); !constant {
		return nil
	}
	if _, err := t.readJSON(name, property, nil); err != nil {
		return sdk.Invalid(name, "is not JSON: %v", errors.Unwrap(err))
	}
	return nil
}

// verify looks for the index, unless attributes name it.
func (t *Target) verify(ctx context.Context, mustExist bool) error {
	index, constant := t.Index.Constant()
	if !constant {
		return nil
	}
	path, err := pathOf(index)
	if err == nil {
		err = t.Client.Cluster().call(ctx, request{method: http.MethodHead, path: path}, nil)
	}
	switch {
	case hasStatus(err, http.StatusNotFound) && mustExist:
		return fmt.Errorf("the index %q does not exist", index)
	case hasStatus(err, http.StatusNotFound, http.StatusForbidden): // to write or read needs no right to ask
		return nil
	}
	return err
}

// pathOf makes a name one segment of a URL's path.
func pathOf(name string) (string, error) {
	if name = strings.TrimPrefix(strings.TrimSpace(name), "/"); strings.Trim(name, ".") == "" {
		return "", fmt.Errorf("%q cannot name an index or a type", name)
	}
	return "/" + url.PathEscape(name), nil
}

// options are what user-named properties add to a request.
type options struct {
	parameters url.Values
	header     http.Header
	varies     bool // attributes have a say in them
}

// key is equal for options that make the same request.
func (o options) key() string { return o.parameters.Encode() + " " + url.Values(o.header).Encode() }

// evalOptions also returns the properties that are for each action of a bulk request. It leaves out blank values.
func evalOptions(properties sdk.Dynamic[sdk.Expr[string]], attributes sdk.Attributes) (o options, bulk []record.Attribute, err error) {
	o = options{parameters: url.Values{}, header: http.Header{}}
	for _, p := range properties {
		if _, constant := p.Value.Constant(); !constant {
			o.varies = true
		}
		value, err := p.Value.Eval(attributes)
		switch {
		case err != nil || strings.TrimSpace(value) == "":
		case strings.HasPrefix(p.Name, headerPrefix):
			err = setHeader(o.header, strings.TrimSpace(p.Name[len(headerPrefix):]), value)
		case strings.HasPrefix(p.Name, bulkPrefix):
			bulk = append(bulk, record.Attribute{Name: strings.TrimSpace(p.Name[len(bulkPrefix):]), Value: value})
		default:
			o.parameters.Set(p.Name, value)
		}
		if err != nil {
			return o, nil, err
		}
	}
	return o, bulk, nil
}

// checkOptions refuses the parameters that would hide from Weir what the cluster did, or undo its paging.
func checkOptions(properties sdk.Dynamic[sdk.Expr[string]], forbidden ...string) error {
	var problems []error
	for _, p := range properties {
		if p.Name == "filter_path" || p.Name == "format" || slices.Contains(forbidden, p.Name) {
			problems = append(problems, sdk.Invalid(p.Name, "cannot be set, since Weir could then not tell whether a reply is whole"))
		}
	}
	return errors.Join(problems...)
}
