package preview

import (
	"context"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

func usesRefreshToken(service plan.Unit) bool {
	grant := service.Component.Property("Grant Type")
	return grant != nil && slices.ContainsFunc(service.Config.Properties, func(v decl.Value) bool {
		return service.Component.Property(v.Name) == grant && v.Text != "password" && v.Text != "client_credentials"
	})
}

// noTokens stands in for a provider that has a refresh token. A server may take each only once, and may answer a second
// use by revoking the tokens of the flow that runs.
type noTokens struct{ service string }

func (n noTokens) AccessToken(context.Context) (string, error) {
	return "", sdk.Halt(fmt.Errorf("a preview does not use the refresh token of %q, since the server may then refuse it to the flow", n.service))
}

func (noTokens) RejectToken(string) {}
