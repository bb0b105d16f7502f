package cli

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/server/auth"
	"github.com/weirflow/weir/internal/server/core"
)

func TestUsersGivesATokenAndALinkWhileTheServerIsStopped(t *testing.T) {
	folder := t.TempDir()
	open := func() *core.Core {
		none, _ := catalog.New() // only two components can clash
		c, err := core.Open(core.Options{Folder: folder, Catalog: none, URL: "https://example.com/weir", Log: slog.New(slog.DiscardHandler)})
		if err == nil {
			_, err = auth.Mount(c, auth.Config{})
		}
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	run := func(want int, args ...string) string {
		t.Helper()
		var out, log strings.Builder
		a := &app{out: &out, log: &log}
		command := a.usersCommand()
		command.SilenceErrors, command.SilenceUsage = true, true
		command.SetArgs(append(args, "--data", folder))
		if code := a.exit(command.Execute()); code != want {
			t.Fatalf("%s: exit code %d: %s", args, code, &log)
		}
		return strings.TrimSpace(out.String())
	}
	run(exitUsage, "token", "admin")
	if err := open().Close(); err != nil {
		t.Fatal(err)
	}
	run(exitUsage, "token", "root")
	run(exitUsage, "token", "admin", "--expires-in", "soon")
	token, link := run(exitDone, "token", "admin", "--name", "deploys"), run(exitDone, "link", "admin")

	c := open()
	defer func() { _ = c.Close() }()
	request, reply := httptest.NewRequest("GET", "/", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	if who, err := c.API.Authenticate(request); err != nil || who.User != "admin" || !strings.HasPrefix(who.Token, "deploys") {
		t.Errorf("the token is of %+v, %v", who, err)
	}
	if c.API.ServeHTTP(reply, httptest.NewRequest("GET", strings.TrimPrefix(link, c.URL), nil)); reply.Code != 303 {
		t.Errorf("%s led to %d %s", link, reply.Code, reply.Body)
	}
}
