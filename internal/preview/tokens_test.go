package preview

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/components/httpclient"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/internal/plan"
)

func TestAPreviewDoesNotUseUpARefreshToken(t *testing.T) {
	all, err := catalog.New(httpclient.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	caller, _ := all.Find("InvokeHTTP")
	provider, _ := all.Find("StandardOauth2AccessTokenProvider")
	for grant, spared := range map[string]bool{"refresh_token": true, "client_credentials": false} {
		p := &plan.Plan{
			Steps:    []plan.Step{{Unit: plan.Unit{Component: caller}}},
			Services: []plan.Service{{Unit: plan.Unit{Name: "tokens", Component: provider, Config: decl.Config{Properties: []decl.Value{{Name: "grant-type", Text: grant}}}}}},
		}
		keepApart(p)
		if standIn, replaced := p.Services[0].Provided.(network.TokenProvider); replaced != spared {
			t.Errorf("with %s, it is replaced: %t", grant, replaced)
		} else if replaced {
			if _, err := standIn.AccessToken(t.Context()); err == nil || !strings.Contains(err.Error(), `the refresh token of "tokens"`) {
				t.Errorf("got %v", err)
			}
		}
	}
}
