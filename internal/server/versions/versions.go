// Package versions has the routes that keep groups and flows in registries, which are git repositories.
//
// A tracked group has a link in its flow's marks, so that it follows undoing and crashes. The file that the link names
// is stored beside the flow, so local changes and reverting need no repository.
package versions

import (
	"errors"
	"net/http"
	"slices"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/registry"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/workspace"
)

// Kind is that of a registry as a resource, whose parts are the paths of its buckets.
const Kind = "registry"

const schema = `
CREATE TABLE registries (
	id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, location TEXT NOT NULL, credentials BLOB NOT NULL
) STRICT;
CREATE TABLE tracked_files (
	flow TEXT NOT NULL REFERENCES flows ON DELETE CASCADE, content TEXT NOT NULL, text BLOB NOT NULL,
	PRIMARY KEY (flow, content)
) STRICT`

const tag = "versions"

var (
	viewing = access.Rights{Role: access.View}
	editing = access.Rights{Role: access.Edit}
)

type routes struct {
	*core.Core
	sources *sources
	changes *changeCache
}

// Mount declares the routes. It reaches for no repository.
func Mount(c *core.Core) error {
	if err := c.DB.Migrate("versions", schema); err != nil {
		return err
	}
	all, err := loadSources(c)
	if err != nil {
		return err
	}
	c.OnClose(all.close)
	c.API.Kind(Kind, all.findResource)
	r := routes{c, all, &changeCache{}}
	r.mountRegistries()
	r.mountBrowsing()
	r.mountStatus()
	r.mountCommit()
	r.mountChanging()
	r.mountImport()
	return nil
}

func inFlow(role access.Role) api.Need { return api.Within(workspace.FlowKind, role) }

// fields says where in a request the arguments of a registry came from.
type fields struct {
	in       string // "body." or "query."
	registry string
	version  string // if it has another name
}

var (
	inQuery = fields{in: "query.", registry: "path.registry"}
	inBody  = fields{in: "body.", registry: "body.registry"}
)

func (f fields) of(argument string) string {
	if argument == "version" && f.version != "" {
		return f.in + f.version
	} else if slices.Contains([]string{"bucket", "name", "version"}, argument) {
		return f.in + argument
	}
	return f.registry
}

// refusal makes a problem of an error of a registry.
func (f fields) refusal(err error) error {
	if _, worded := errors.AsType[*api.Problem](err); worded || err == nil {
		return err
	}
	e, known := errors.AsType[*registry.Error](err)
	if !known || e.Kind == registry.Unavailable {
		p := api.Refuse(http.StatusFailedDependency, "%v", err).In(f.registry)
		p.Code = "registry-unavailable"
		return p
	}
	status := map[registry.Kind]int{registry.Invalid: http.StatusUnprocessableEntity, registry.Missing: http.StatusNotFound, registry.Conflict: http.StatusConflict}
	return api.Refuse(status[e.Kind], "%s", e.Message).In(f.of(e.Field))
}
