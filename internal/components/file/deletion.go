package file

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weirflow/weir/sdk"
)

// deletion is GetFile's after-durable note. It is stored, so its JSON must stay readable.
type deletion struct {
	Path    []byte  `json:"path"` // bytes, since JSON would damage a name that is not UTF-8
	Version version `json:"version"`
}

// Durable deletes the files whose FlowFiles are on disk. Each is forgotten only once its deletion is on disk too, or a
// power cut could bring back a file that looks new.
func (p *GetFile) Durable(ctx context.Context, notes []deletion) error {
	var settled []deletion
	folders := folderSet{}
	for _, note := range notes {
		path := string(note.Path)
		removal := disposal{path, note.Version, os.Remove, p.env.Log()}
		switch err := classify(removal.run()); {
		case sdk.IsTransient(err):
			return fmt.Errorf("delete a file that was picked up: %w", err)
		case err != nil:
			p.env.Log().Warn("Cannot delete a file that was picked up; it is not picked up again unless it changes", "path", path, "reason", err)
		default:
			settled = append(settled, note)
			folders.add(filepath.Dir(path))
		}
	}
	if err := folders.sync(); err != nil {
		return sdk.Transient(err)
	}
	return p.env.Update(ctx, func(tx *sdk.Tx) error {
		taken := p.Taken.All(tx)
		for _, note := range settled {
			if key := fileURL(string(note.Path)); taken[key] == note.Version { // else a newer file has the name
				p.Taken.Delete(tx, key)
			}
		}
		return nil
	})
}
