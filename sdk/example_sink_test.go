package sdk_test

import (
	"context"
	"fmt"
	"net/url"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// PutDocument stores each FlowFile under a key.
type PutDocument struct {
	// The server to write to.
	Server API `prop:"Server"`
	// The document's key.
	Key sdk.Expr[string] `prop:"Key" default:"${filename}"`

	Success, Retry, Failure sdk.Rel
}

func (p *PutDocument) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		key, err := p.Key.Eval(f)
		if err == nil {
			_, err = p.Server.Call(ctx, "PUT", "/documents?key="+url.QueryEscape(key), f.Content())
		}
		switch {
		case sdk.IsTransient(err):
			return err // this FlowFile and those after it come again
		case err != nil:
			f.Fail(err)
		default:
			f.Route(p.Success)
		}
	}
	return nil
}

func ExampleSink() {
	server := sdktest.Service(sdk.Service[APIClient](), sdktest.Props{"URL": "https://localhost", "Token": "s3cret"})
	_, err := sdktest.Check(sdk.Sink[PutDocument](), sdktest.Props{"Server": server, "Key": "${id:toUper()}"})
	fmt.Println(err)
	// Output: "Key" is not valid: at character 6: unknown function "toUper"; did you mean toUpper?
}
