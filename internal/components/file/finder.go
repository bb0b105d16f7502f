package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// finder is the part of a source that finds the finished files in a folder.
type finder struct {
	// The folder to take files from.
	Directory string `prop:"Input Directory,env"`
	// Take only files whose whole name matches this regular expression.
	Names *java.Regex `prop:"File Filter" default:"[^\\.].*"`
	// Take only files in subfolders whose whole path from the Input Directory, such as 2024/05, matches this regular
	// expression.
	Paths *java.Regex `prop:"Path Filter,optional" when:"Recurse Subdirectories=true"`
	// Whether to look in subfolders.
	Recurse bool `prop:"Recurse Subdirectories" default:"true"`
	// Whether to pass over hidden files and folders, such as those whose name starts with a dot.
	IgnoreHidden bool `prop:"Ignore Hidden Files" default:"true"`
	// Take only files that were last changed at least this long ago.
	MinAge time.Duration `prop:"Minimum File Age" default:"0 sec" min:"0 sec"`
	// Take only files that were last changed at most this long ago.
	MaxAge *time.Duration `prop:"Maximum File Age,optional" min:"100 ms"`
	// Take only files of at least this size.
	MinSize sdk.Size `prop:"Minimum File Size" default:"0 B"`
	// Take only files of at most this size.
	MaxSize *sdk.Size `prop:"Maximum File Size,optional"`
	// How long a file must stay unchanged before it counts as complete. Set it above the longest pause of whatever
	// writes the files, or to 0 if they are always moved in whole. NiFi has no such wait.
	Quiet time.Duration `prop:"Quiet Time" default:"3 sec" min:"0 sec"`
	// A file whose whole name matches this regular expression is left until its writer renames it. Set it to "" to take
	// such files too, as NiFi does.
	Unfinished *java.Regex `prop:"Unfinished File Filter" default:"(?i).*\\.(part|partial|filepart|crdownload|tmp|_COPYING_)|~\\$.*"`

	env      *sdk.Env
	root     string
	accounts accountNames
	listing  listing
	// kept has the files already taken in a run that ends when idle, if nothing else remembers them.
	kept map[string]version
}

func (p *finder) Validate() error {
	var problems []error
	if p.MaxSize != nil && *p.MaxSize < p.MinSize {
		problems = append(problems, sdk.Invalid("Maximum File Size", `is below the "Minimum File Size", so no file would be taken`))
	}
	if p.MaxAge != nil && *p.MaxAge <= max(p.MinAge, p.Quiet) {
		problems = append(problems, sdk.Invalid("Maximum File Age", `must be above the "Minimum File Age" and the "Quiet Time"`))
	}
	if p.Names.String() == "" {
		problems = append(problems, sdk.Invalid("File Filter", "is empty, so no file would be taken"))
	}
	if p.Paths != nil && p.Paths.String() == "" {
		p.Paths = nil
	}
	return errors.Join(problems...)
}

func (p *finder) Open(ctx context.Context, env *sdk.Env) (err error) {
	p.env, p.accounts, p.kept = env, accountNames{}, map[string]version{}
	env.SetLag(-1)
	if p.root, err = filepath.Abs(p.Directory); err != nil {
		return err
	}
	return p.Verify(ctx)
}

func (p *finder) Verify(context.Context) error {
	folder, err := os.Open(p.Directory)
	if err == nil {
		_, err = folder.ReadDir(1)
		err = cmp.Or(folder.Close(), err)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return classify(fmt.Errorf("read the Input Directory: %w", err))
	}
	return nil
}

func (p *finder) due() bool {
	return len(p.listing.ready) == 0 && (p.env.UntilIdle() || !time.Now().Before(p.listing.next))
}

func (p *finder) onlyOnceUntilIdle(taken []found) {
	if p.env.UntilIdle() {
		for _, file := range taken {
			p.kept[file.path] = file.version
		}
	}
}

func (file found) name(f *sdk.File, path string) {
	folder, name := filepath.Split(file.path)
	f.Set("filename", name)
	f.Set("path", path)
	f.Set("absolute.path", folder)
	f.Set("file.lastModifiedTime", time.Unix(0, file.Modified).Format(timeLayout))
}

func (p *finder) describe(f *sdk.File, path string, info fs.FileInfo) {
	details := detailsOf(info)
	f.Set("file.creationTime", creationTime(path, info).Format(timeLayout))
	f.Set("file.lastAccessTime", details.accessed.Format(timeLayout))
	if owner, group, permissions := p.ownership(info); owner != "" {
		f.Set("file.owner", owner)
		f.Set("file.group", group)
		f.Set("file.permissions", permissions)
	}
}

// ownership gives nothing on a system without owners.
func (p *finder) ownership(info fs.FileInfo) (owner, group, permissions string) {
	details := detailsOf(info)
	if details.owner == "" {
		return "", "", ""
	}
	return p.accounts.user(details.owner), p.accounts.group(details.group), info.Mode().Perm().String()[1:]
}

// forgetGone removes the entries of files that no longer exist, once their absence is on disk.
func forgetGone[T any](tx *sdk.Tx, state *sdk.State[T], keep func(address string, entry T) bool) error {
	var gone []string
	folders := folderSet{}
	for address, entry := range state.All(tx) {
		if keep(address, entry) {
			continue
		}
		path := pathOf(address)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			gone = append(gone, address)
			folders.add(filepath.Dir(path))
		}
	}
	if err := folders.sync(); err != nil {
		return sdk.Transient(err)
	}
	for _, address := range gone {
		state.Delete(tx, address)
	}
	return nil
}
