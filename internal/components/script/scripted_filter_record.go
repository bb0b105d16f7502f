package script

import (
	"context"
	"fmt"

	"github.com/weirflow/weir/internal/kit/js"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ScriptedFilterRecord keeps the records for which a JavaScript script gives true.
//
// The script has record, recordIndex, attributes and log. It cannot change a record. One for which it throws, or gives
// neither true nor false, goes to failure alone. Tombstones are kept, without asking the script.
type ScriptedFilterRecord struct {
	PerRecord

	// The records that were kept, if there are any.
	Success sdk.Rel
	// The incoming FlowFile.
	Original sdk.Rel
	// A record or a FlowFile that could not be judged, unchanged, with the reason in record.error.message.
	Failure sdk.Rel
}

// Transform filters one FlowFile.
func (p *ScriptedFilterRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.Run(ctx, f, p.Reader, func(pass *recordstep.Pass) (sdk.Rel, error) {
		e, kept := p.evaluator(ctx, f), pass.Output(p.Writer, pass.Schema)
		err := pass.Each(func(r record.Record) error {
			keep, err := e.keeps(r)
			if keep && err == nil {
				err = kept.Write(r)
			}
			return err
		})
		if err != nil || kept.Written == 0 {
			kept.File.Drop()
			return p.Original, err
		}
		err = kept.Close()
		kept.File.Route(p.Success)
		return p.Original, err
	})
}

func (e *evaluator) keeps(r record.Record) (keep bool, err error) {
	if r.Tombstone() {
		return true, nil
	}
	err = e.evaluate(&r, func(result js.Value) error {
		var ok bool
		if keep, ok = js.Bool(result); !ok {
			return fmt.Errorf("the script's result is %s, and must be true or false", js.Describe(result))
		}
		return nil
	})
	return keep, err
}
