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

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// finder is what the sources that look in a folder have in common.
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
	files.Limits
	files.Settling

	disk     *disk
	accounts accountNames
}

func (p *finder) Validate() error {
	problems := []error{p.Check(p.Quiet)}
	if p.Names.String() == "" {
		problems = append(problems, sdk.Invalid("File Filter", "is empty, so no file would be taken"))
	}
	if p.Paths != nil && p.Paths.String() == "" {
		p.Paths = nil
	}
	return errors.Join(problems...)
}

func (p *finder) open(ctx context.Context, env *sdk.Env) (files.Search, error) {
	p.disk, p.accounts = newDisk(env), accountNames{}
	env.SetLag(-1)
	root, err := absolute(p.Directory)
	return files.Search{
		Root: root, RootName: "Input Directory", Recurse: p.Recurse, IgnoreHidden: p.IgnoreHidden,
		Names: p.Names, Paths: p.Paths, Limits: p.Limits, Settling: p.Settling,
	}, cmp.Or(err, p.Verify(ctx))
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

func name(f *sdk.File, file files.Found, path string) {
	folder, name := filepath.Split(filepath.FromSlash(file.Path))
	f.Set("filename", name)
	f.Set("path", path)
	f.Set("absolute.path", folder)
	f.Set("file.lastModifiedTime", file.ModTime().Format(files.TimeLayout))
}

func infoOf(entry files.Entry) fs.FileInfo { return entry.Sys.(fs.FileInfo) }

func (p *finder) describe(f *sdk.File, file files.Found) {
	info := infoOf(file.Entry)
	f.Set("file.creationTime", creationTime(file.Path, info).Format(files.TimeLayout))
	f.Set("file.lastAccessTime", detailsOf(info).accessed.Format(files.TimeLayout))
	p.ownership(info).Set(f)
}

func (p *finder) ownership(info fs.FileInfo) files.Ownership {
	details := detailsOf(info)
	if details.owner == "" {
		return files.Ownership{}
	}
	return files.Ownership{
		Owner: p.accounts.user(details.owner), Group: p.accounts.group(details.group), Permissions: info.Mode().Perm().String()[1:],
	}
}
