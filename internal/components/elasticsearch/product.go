package elasticsearch

import (
	"context"
	"fmt"
	"net/http"
)

// product is what a cluster runs. The zero value is one that would not say.
type product struct {
	openSearch   bool
	major, minor int
}

// product asks once. It is needed only where the dialects differ, and a user may lack the right to ask.
func (c *Cluster) product(ctx context.Context) (product, error) {
	if known := c.known.Load(); known != nil {
		return *known, nil
	}
	var reply struct {
		Version struct {
			Number       string `json:"number"`
			Distribution string `json:"distribution"`
		} `json:"version"`
	}
	if err := c.call(ctx, request{method: http.MethodGet, path: "/"}, &reply); err != nil && !hasStatus(err, http.StatusForbidden) {
		return product{}, err
	}
	p := product{openSearch: reply.Version.Distribution == "opensearch"}
	_, _ = fmt.Sscanf(reply.Version.Number, "%d.%d", &p.major, &p.minor) // they stay zero if it would not say
	c.known.Store(&p)
	return p, nil
}

func (p product) atLeast(major, minor int) bool {
	return p.major > major || p.major == major && p.minor >= minor
}

// typeToSend leaves out _doc where types are gone, since it then means the same as none.
func (c *Cluster) typeToSend(ctx context.Context, name string) (string, error) {
	if name != "_doc" {
		return name, nil
	}
	p, err := c.product(ctx)
	if p.openSearch || p.major == 0 || p.major >= 7 {
		name = ""
	}
	return name, err
}
