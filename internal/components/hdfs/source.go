package hdfs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// Source has what ListHDFS and GetHDFS share.
type Source struct {
	// The folder to look in. One without a slash in front starts in /user/NAME.
	Directory sdk.Expr[string] `prop:"Directory"`
	Connection
	// Whether to look in its subfolders too.
	Recurse bool `prop:"Recurse Subdirectories" default:"true"`
	// Takes only files that were last changed at least this long ago.
	MinAge time.Duration `prop:"Minimum File Age" was:"minimum-file-age" default:"0 sec" min:"0 sec"`
	// Takes only files that were last changed at most this long ago.
	MaxAge *time.Duration `prop:"Maximum File Age,optional" was:"maximum-file-age" min:"100 ms"`
	files.Settling

	hdfs *cluster
}

const (
	pollPeriod = time.Second
	listPart   = 10_000
)

func (s *Source) limits() files.Limits { return files.Limits{MinAge: s.MinAge, MaxAge: s.MaxAge} }

func (s *Source) checkSource() error {
	if err := s.check(); err != nil {
		return err
	}
	return s.limits().Check(s.Quiet)
}

func (s *Source) open(log *slog.Logger) (search files.Search, err error) {
	if s.hdfs, err = s.cluster(log); err != nil {
		return search, err
	}
	search = files.Search{RootName: "Directory", Recurse: s.Recurse, Limits: s.limits(), Settling: s.Settling, Writing: s.hdfs.writing}
	search.Root, err = s.root()
	return search, err
}

// root is evaluated for each listing, since it may hold the date.
func (s *Source) root() (string, error) {
	written, err := s.Directory.Eval(nil)
	if err != nil {
		return "", err
	}
	if written == "" {
		return "", fmt.Errorf("the Directory, %s, is empty", s.Directory)
	}
	return s.hdfs.absolute(written)
}

func (s *Source) Close(context.Context) error {
	s.hdfs.close()
	return nil
}

func (s *Source) Verify(ctx context.Context) error {
	search, err := s.open(slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer s.hdfs.close()
	if _, _, err = s.hdfs.List(ctx, search.Root, ""); err != nil {
		return fmt.Errorf("list the Directory: %w", err)
	}
	return nil
}
