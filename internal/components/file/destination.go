package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weirflow/weir/sdk"
)

func (p *PutFile) destination(f *sdk.File) (folder, name string, err error) {
	name = f.Get("filename")
	if !filepath.IsLocal(name) || name != filepath.Base(name) || name == "." {
		return "", "", fmt.Errorf("the filename %q is not a plain name; a folder belongs in the Directory", name)
	}
	if isDraft(name) {
		return "", "", fmt.Errorf("the filename %q is of the form that Weir keeps for unfinished files", name)
	}
	if folder, err = p.Directory.Eval(f); err != nil {
		return "", "", err
	}
	if folder == "" {
		return "", "", fmt.Errorf("the Directory, %s, is empty for this FlowFile", p.Directory)
	}
	if steps := stepsUp(folder); steps > 0 {
		own, _ := p.Directory.Eval(nil) // what the flow's author wrote, with its variables
		if steps > max(stepsUp(own), stepsUp(p.Directory.String())) {
			return "", "", fmt.Errorf(`an attribute adds ".." to the Directory, which makes it %q`, folder)
		}
	}
	folder, err = filepath.Abs(folder)
	return folder, name, err
}

// Verify checks as much of the Directory as no attribute decides.
func (p *PutFile) Verify(context.Context) error {
	folder, whole := p.Directory.Constant()
	if !whole {
		fixed := p.fixedStart()
		if fixed == "" {
			return nil
		}
		folder = filepath.Dir(fixed)
	}
	info, err := os.Stat(folder)
	for errors.Is(err, fs.ErrNotExist) && p.CreateFolders && filepath.Dir(folder) != folder {
		folder = filepath.Dir(folder)
		info, err = os.Stat(folder)
	}
	switch {
	case err != nil:
	case !info.IsDir():
		err = fmt.Errorf("%q is not a folder", folder)
	case whole || p.CreateFolders:
		err = mayWrite(folder)
	}
	if err != nil {
		return fmt.Errorf("write to the Directory: %w", err)
	}
	return nil
}

// everyAttribute gives all attributes one value.
type everyAttribute string

func (v everyAttribute) Lookup(string) (string, bool) { return string(v), true }

// fixedStart returns the part of the Directory that two very different FlowFiles agree on.
func (p *PutFile) fixedStart() string {
	one, _ := p.Directory.Eval(nil) // an error leaves it empty
	other, _ := p.Directory.Eval(everyAttribute("1"))
	for !strings.HasPrefix(other, one) {
		one = one[:len(one)-1]
	}
	return one
}

func stepsUp(path string) (steps int) {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if part == ".." {
			steps++
		}
	}
	return steps
}

func (b putBatch) ensureFolder(folder string, marks metadata) error {
	_, err := os.Stat(folder)
	parent := filepath.Dir(folder)
	if !errors.Is(err, fs.ErrNotExist) || parent == folder {
		return err
	}
	if !b.CreateFolders {
		return fmt.Errorf(`the folder %q does not exist, and "Create Missing Directories" is false`, folder)
	}
	if err := b.ensureFolder(parent, marks); err != nil {
		return err
	}
	marks = marks.forFolder()
	b.changed.add(parent)
	if err := os.Mkdir(folder, marks.initialMode(fs.ModePerm)); errors.Is(err, fs.ErrExist) {
		return nil // another worker made it
	} else if err != nil {
		return err
	}
	return marks.apply(folder, b.log)
}

func (b putBatch) checkRoom(folder, name string) error {
	if b.MaxFiles == nil {
		return nil
	}
	entries, err := os.ReadDir(folder)
	others := 0
	for _, entry := range entries {
		if entry.Name() != name && !isDraft(entry.Name()) {
			others++
		}
	}
	if err == nil && others >= *b.MaxFiles {
		return fmt.Errorf("the folder %q has %d entries, and the Maximum File Count is %d", folder, others, *b.MaxFiles)
	}
	return err
}
