package formattest

import (
	"context"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// keeper hands a test the service that the engine built from its properties.
type keeper struct {
	Service interface{ Validate() error } `prop:"Service"`
	To      interface{ Keep(any) }        `prop:"To"`
	Success sdk.Rel
}

func (k *keeper) Transform(context.Context, *sdk.File) (sdk.Rel, error) {
	k.To.Keep(k.Service)
	return k.Success, nil
}

type kept struct{ service any }

func (k *kept) Keep(service any) { k.service = service }

// Service builds a service from its properties, as the engine does. It needs a Validate method, and is closed again
// when it is returned.
func Service[T any](t testing.TB, settings ...sdktest.Setting) *T {
	t.Helper()
	to := new(kept)
	props := sdktest.Props{"Service": sdktest.Service(sdk.Service[T](), settings...), "To": to}
	sdktest.Start(t, sdk.Transform[keeper](), props).Put("").Run()
	return to.service.(*T)
}
