// Package child is a plug-in's side of the link to Weir.
package child

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/heap"
	"github.com/weirflow/weir/internal/plugin/wire"
)

// Program is what a plug-in is made of.
type Program struct {
	Name, Version string
	Components    []*decl.Component
	Source        fs.FS
}

// Main serves Weir until that goes away, and ends the process.
func Main(p Program) {
	if os.Getenv(wire.CookieName) != wire.CookieValue {
		os.Exit(introduce(p, os.Stdout, os.Stderr))
	}
	heap.Pace()
	// A service manager signals every process at once, and Weir needs this one in order to drain.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Weir holds the other end for as long as it lives
		os.Exit(0)
	}()
	stdout, stderr := os.Stdout, os.Stderr
	fmt.Println() // the handshake must begin a line, whatever was printed before
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr, DisableTime: true}),
		VersionedPlugins: wire.Versions(func() error {
			socket, err := net.DialUnix("unix", nil, wire.Socket(os.Getenv(goplugin.EnvUnixSocketDir)))
			if err != nil {
				return err
			}
			// go-plugin's own relay would lose the last words before a crash.
			os.Stdout, os.Stderr = stdout, stderr
			forgetHandshake()
			go func() {
				Serve(p, wire.Widen(socket))
				os.Exit(0)
			}()
			return nil
		}),
	})
	os.Exit(0)
}

// forgetHandshake leaves expressions and commands the environment that they would have in Weir.
func forgetHandshake() {
	for _, name := range []string{
		wire.CookieName, "PLUGIN_MIN_PORT", "PLUGIN_MAX_PORT", "PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_CLIENT_CERT", goplugin.EnvUnixSocketDir,
	} {
		_ = os.Unsetenv(name) // the name is valid
	}
}

// introduce is for a person who runs the program, and returns its exit status.
func introduce(p Program, stdout, stderr io.Writer) int {
	manifest := describe(p)
	if err := manifest.Check(); err != nil {
		_, _ = fmt.Fprintf(stderr, "Weir would refuse this plug-in:\n%v\n", err)
		return 2
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s is a plug-in for Weir. It has:\n", p.Name, p.Version)
	for _, c := range manifest.Components {
		fmt.Fprintf(&text, "  %s (%s)\n", c.Name, c.Kind)
	}
	fmt.Fprintf(&text, "Weir starts it. Put %s in the plug-in folder; `weir plugin --help` says where that is.\n", filepath.Base(os.Args[0]))
	_, _ = io.WriteString(stdout, text.String())
	return 0
}
