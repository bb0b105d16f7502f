package elasticsearch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Past this many records that were refused one by one, the fault lies with the FlowFile or the mapping.
const maxRefusedAlone = 10_000

// recordResults passes on what became of the records of one FlowFile.
type recordResults struct {
	step            *PutElasticsearchRecord
	pass            *recordstep.Pass
	file            *sdk.File
	stored, refused int
}

// resultGroup is the records of one request that leave together. It has no items if they were stored.
type resultGroup struct {
	kind    string
	records []record.Record
	items   []*item
}

func (rs *recordResults) note(ctx context.Context, records []record.Record, writes []*write) error {
	var groups []*resultGroup
	var items []*item
	for i, w := range writes {
		kind := ""
		if w.refused != nil {
			if items, kind = append(items, w.refused), "refused"; rs.step.GroupErrors {
				kind += w.refused.kind()
			}
		}
		at := slices.IndexFunc(groups, func(g *resultGroup) bool { return g.kind == kind })
		if at < 0 {
			at, groups = len(groups), append(groups, &resultGroup{kind: kind})
		}
		g := groups[at]
		if g.records = append(g.records, records[i]); w.refused != nil {
			g.items = append(g.items, w.refused)
		}
	}
	rs.stored, rs.refused = rs.stored+len(writes)-len(items), rs.refused+len(items)
	rs.step.report(rs.file.Tx().Env(), rs.pass.Fork, items)
	for _, g := range groups {
		var err error
		if rs.step.Writer != nil {
			err = rs.write(g)
		}
		for i := 0; rs.step.Writer == nil && i < len(g.items) && err == nil; i++ {
			err = rs.refuseAlone(ctx, g.records[i], g.items[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (rs *recordResults) write(g *resultGroup) error {
	out := rs.pass.Output(rs.step.Writer, rs.pass.Schema)
	for _, r := range g.records {
		if err := out.Write(r); err != nil {
			return fmt.Errorf("the cluster has answered, and the Result Record Writer failed: %w", err)
		}
	}
	if err := out.Close(); err != nil {
		return err
	}
	if len(g.items) > 0 {
		rs.step.refuse(out.File, g.items)
	} else {
		out.File.Route(rs.step.Successful)
	}
	return nil
}

func (rs *recordResults) refuseAlone(ctx context.Context, r record.Record, why *item) (err error) {
	if rs.step.RefusedTo == "failure" {
		return rs.pass.Reject(r, why)
	}
	if rs.refused > maxRefusedAlone {
		return fmt.Errorf("more than %d records were refused, so the FlowFile fails whole; the latest: %w", maxRefusedAlone, why)
	}
	var content []byte
	count := "0"
	if !r.Tombstone() {
		if content, err = rs.step.Reader.Excerpt(ctx, rs.file.Input(), r); err != nil {
			return errors.Join(why, err)
		}
		count = "1"
	}
	fork := rs.pass.Fork()
	fork.SetContent(content)
	if fork.SetOrigins(nil); r.Origin != nil {
		fork.SetOrigins([]record.Origin{*r.Origin})
	}
	fork.Set("record.count", count)
	rs.step.refuse(fork, []*item{why})
	return nil
}
