package debug

import (
	"context"
	"errors"

	"github.com/weirflow/weir/sdk"
)

// LogMessage writes a message to the log for each FlowFile. Line breaks and control characters in it are written as
// escapes, such as \n.
type LogMessage struct {
	// The level of the message.
	Level sdk.Expr[string] `prop:"Log Level" was:"log-level" default:"info" values:"trace|debug|info|warn|error"`
	// Written just before the message.
	Prefix sdk.Expr[string] `prop:"Log Prefix,optional" was:"log-prefix|Log prefix"`
	// The message.
	Message sdk.Expr[string] `prop:"Log Message,optional" was:"log-message|Log message"`

	// Every FlowFile, unchanged.
	Success sdk.Rel
}

func (p *LogMessage) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	name, err := p.Level.Eval(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	log, level := f.Tx().Env().Log(), levelOf(name)
	if !log.Enabled(ctx, level) {
		return p.Success, nil
	}
	prefix, prefixErr := p.Prefix.Eval(f)
	message, messageErr := p.Message.Eval(f)
	if err := errors.Join(prefixErr, messageErr); err != nil {
		return sdk.Rel{}, err
	}
	log.Log(ctx, level, printable(prefix+message))
	return p.Success, nil
}
