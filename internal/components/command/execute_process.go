package command

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

// restBetweenRuns keeps a command that ends at once from taking a whole core.
const restBetweenRuns = time.Second

// ExecuteProcess runs a program, without a shell, and makes a FlowFile of what it prints. It runs it again a second
// after it has ended, unless the step has a schedule. Output cannot be asked for twice, so a crash loses what was
// printed since the last checkpoint, and a stop what has not yet become a FlowFile.
type ExecuteProcess struct {
	// The program. A bare name is looked for in Weir's PATH, and a relative path starts at the Working Directory.
	Program string `prop:"Command,env"`
	// The arguments, split at each delimiter, tab and line break outside double quotes.
	Arguments string `prop:"Command Arguments,optional,env"`
	// For a program that keeps running: how long to gather whole lines into one FlowFile. Without it, one run gives one FlowFile.
	Batch *time.Duration `prop:"Batch Duration,optional" min:"1 ms"`
	// Put the program's standard error into the content, and not into the log.
	Redirect bool `prop:"Redirect Error Stream" default:"false"`
	// The folder to run it in. Without it, Weir's own.
	Folder string `prop:"Working Directory,optional,env"`
	// The character between arguments.
	Delimiter delimiter `prop:"Argument Delimiter" default:" "`
	// The mime.type of the output.
	MIMEType string `prop:"MIME Type,optional" was:"Output MIME type|Output MIME Type"`
	// The longest that one run may take, or -1 for no limit. Without it that is an hour, or no limit with a Batch Duration.
	Limit *time.Duration `prop:"Time Limit,optional" min:"-1"`
	inheritance
	// Each sets an environment variable.
	Named sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	// What the program printed, whatever its exit status. Nothing is made of no output.
	Success sdk.Rel

	env        *sdk.Env
	call       invocation
	complaints excerpt
	running    *background
	ended      time.Time
}

func (p *ExecuteProcess) Validate() error { return variables(p.Named).validate() }

func (p *ExecuteProcess) Traits() sdk.Traits {
	if p.Batch != nil {
		return sdk.Traits{}
	}
	return sdk.Traits{Endless: true, Period: restBetweenRuns}
}

func (p *ExecuteProcess) Verify(context.Context) error { return find(p.Program, p.Folder) }

func (p *ExecuteProcess) Open(_ context.Context, env *sdk.Env) (err error) {
	p.env, p.complaints.limit = env, maxErrorText
	p.call = invocation{program: p.Program, folder: p.Folder}
	if p.Arguments != "" {
		p.call.arguments = p.Delimiter.split(p.Arguments)
	}
	if !p.Redirect {
		p.call.errors = &p.complaints
	}
	if p.Limit != nil {
		p.call.limit = *p.Limit
	} else if p.Batch == nil {
		p.call.limit = time.Hour
	}
	if p.call.environment, err = p.environment(); err == nil {
		p.call.environment, err = variables(p.Named).appendTo(p.call.environment, nil)
	}
	return err
}

func (p *ExecuteProcess) Close(context.Context) error {
	if p.running != nil {
		p.running.stop()
	}
	return nil
}

func (p *ExecuteProcess) Poll(ctx context.Context, tx *sdk.Tx) error {
	if p.Batch != nil {
		return p.pollBatch(ctx, tx)
	}
	return p.emit(tx, func(to io.Writer) error {
		call := p.call
		call.output = to
		status, err := call.run(ctx)
		return p.report(ctx, status, err)
	})
}

func (p *ExecuteProcess) pollBatch(ctx context.Context, tx *sdk.Tx) error {
	if p.running == nil {
		if p.env.UntilIdle() && !p.ended.IsZero() {
			return nil
		}
		select {
		case <-time.After(time.Until(p.ended.Add(restBetweenRuns))):
		case <-ctx.Done():
			return nil
		}
		p.running = startBackground(ctx, p.call)
	}
	var over bool
	err := p.emit(tx, func(to io.Writer) (err error) {
		over, err = p.running.gather(ctx, to, *p.Batch)
		return err
	})
	if err != nil || !over {
		p.logComplaints()
		p.env.SetLag(-1)
		tx.WakeAfter(0)
		return err
	}
	run := p.running
	p.running = nil
	if err := p.report(ctx, run.status, run.err); err != nil && !run.printed {
		return err
	} else if err != nil { // which must not take its last lines with it
		p.env.Log().Warn(err.Error())
	}
	p.ended = time.Now()
	p.env.SetLag(0)
	return nil
}

func (p *ExecuteProcess) emit(tx *sdk.Tx, write func(io.Writer) error) error {
	f := tx.Create()
	if err := f.Write(write); err != nil || f.Size() == 0 {
		f.Drop()
		return err
	}
	f.Set("command", p.Program)
	if p.Arguments != "" {
		f.Set("command.arguments", p.Arguments)
	}
	if p.MIMEType != "" {
		f.Set("mime.type", p.MIMEType)
	}
	f.Route(p.Success)
	return nil
}

// report logs how a run ended, and returns an error if it was cut short.
func (p *ExecuteProcess) report(ctx context.Context, status int, err error) error {
	if err != nil {
		return judge(ctx, withErrorText(err, p.complaints.take()), true)
	}
	if status != 0 {
		p.env.Log().Warn(statusError(p.Program, status, p.complaints.take()).Error())
	}
	p.logComplaints()
	return nil
}

func (p *ExecuteProcess) logComplaints() {
	if text := strings.TrimSpace(p.complaints.take()); text != "" {
		p.env.Log().Warn(fmt.Sprintf("%.200q said %q", p.Program, text))
	}
}
