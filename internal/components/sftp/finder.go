package sftp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// finder is what the sources that look in a folder have in common.
type finder struct {
	connector
	// Whether to look in subfolders.
	Recurse bool `prop:"Search Recursively" default:"false"`
	// Whether to take links to files, and look in links to folders. A link that leads in a circle is passed over.
	FollowLinks bool `prop:"Follow Symbolic Links" was:"follow-symlink|Follow symlink" default:"false"`
	// Take only files whose whole name matches this regular expression.
	Names *java.Regex `prop:"File Filter Regex,optional"`
	// Of the files in subfolders, take only those whose whole path from the Remote Path, such as 2024/05, matches this
	// regular expression.
	Paths *java.Regex `prop:"Path Filter Regex,optional" when:"Search Recursively=true"`
	// Whether to pass over files and folders whose name starts with a dot.
	IgnoreDotted bool `prop:"Ignore Dotted Files" default:"true"`
	files.Settling

	directory sdk.Expr[string] // the Remote Path, whose default differs between the sources
	server    *server
	// written is the latest Remote Path, as the flow has it.
	written string
}

func (p *finder) start(env *sdk.Env) (search files.Search, err error) {
	p.open(env.Log())
	env.SetLag(-1)
	if p.server, err = p.serverFor(nil); err != nil {
		return search, err
	}
	p.server.followLinks = p.FollowLinks
	search = files.Search{RootName: "Remote Path", Recurse: p.Recurse, IgnoreHidden: p.IgnoreDotted, Settling: p.Settling}
	if p.Quiet > 0 {
		search.Quiet = max(p.Quiet, time.Second) // SFTP's times have no fractions
	}
	if p.Names != nil && p.Names.String() != "" {
		search.Names = p.Names
	}
	if p.Paths != nil && p.Paths.String() != "" {
		search.Admits = p.inWantedFolder
	}
	return search, nil
}

func (p *finder) inWantedFolder(file files.Found) (bool, error) {
	if file.Kind == files.Folder || file.Subfolder == "" {
		return true, nil
	}
	return p.Paths.Matches(file.Subfolder)
}

func (p *finder) root() (root string, err error) {
	if p.written, err = p.directory.Eval(nil); strings.TrimSpace(p.written) == "" {
		p.written = ""
	}
	return path.Clean(p.written), err
}

// folderOf spells a file's folder as NiFi does, which keeps the "./" of a Remote Path that starts with one.
func (p *finder) folderOf(file files.Found) string {
	folder := files.Dir(file.Path)
	if folder == "." && p.written == "" {
		return ""
	}
	if folder != "." && (p.written == "." || strings.HasPrefix(p.written, "./")) {
		return "./" + folder
	}
	return strings.TrimSuffix(folder, "/")
}

func describe(f *sdk.File, file files.Found) {
	f.Set("filename", file.Name())
	f.Set("file.lastModifiedTime", file.ModTime().Format(files.TimeLayout))
	detailsOf(file.Entry).Set(f)
}

func (p *finder) Verify(ctx context.Context) error {
	p.open(slog.New(slog.DiscardHandler))
	defer p.pool.close()
	s, serverErr := p.serverFor(nil)
	root, rootErr := p.root()
	if err := cmp.Or(serverErr, rootErr); err != nil {
		return err
	}
	if _, _, err := s.List(ctx, root, ""); err != nil {
		return fmt.Errorf("read the Remote Path: %w", err)
	}
	return nil
}
