package plugin

import (
	"bytes"
	"io"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
)

// output turns what a plug-in prints into entries of Weir's log, and picks the handshake out of it.
type output struct {
	log            *slog.Logger
	stdout, stderr lines

	handshakeReader *io.PipeReader
	handshakeWriter *io.PipeWriter
	offered         atomic.Int64 // the protocol in the handshake

	// These may be read once it is closed.
	fatal, last string
}

var (
	handshake = regexp.MustCompile(`^1\|(\d{1,9})\|(unix|tcp)\|`)
	fatalLine = regexp.MustCompile(`^(panic|fatal error): `)
)

func newOutput(log *slog.Logger) *output {
	o := &output{log: log}
	o.stdout.each, o.stderr.each = o.printed, o.complained
	o.handshakeReader, o.handshakeWriter = io.Pipe()
	return o
}

func (o *output) printed(line string) {
	match := handshake.FindStringSubmatch(line)
	if match == nil || o.protocol() != 0 {
		o.log.Info(line, "stream", "stdout")
		return
	}
	protocol, _ := strconv.ParseInt(match[1], 10, 64) // it is a few digits
	o.offered.Store(protocol)
	_, _ = io.WriteString(o.handshakeWriter, line+"\n") // go-plugin reads to the end
	_ = o.handshakeWriter.Close()
}

func (o *output) complained(line string) {
	if o.last = line; fatalLine.MatchString(line) {
		o.fatal = line
	}
	o.log.Warn(line, "stream", "stderr")
}

func (o *output) protocol() int64 { return o.offered.Load() }

func (o *output) close() {
	o.stdout.end()
	o.stderr.end()
	_ = o.handshakeWriter.Close()
}

// maxLine is the longest line that is logged. A longer one is left out whole, since a cut could halve a secret.
const maxLine = 16 << 10

// lines passes on each line that is not blank.
type lines struct {
	each    func(string)
	partial []byte
	size    int
}

func (l *lines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if l.size += len(part); l.size <= maxLine {
			l.partial = append(l.partial, part...)
		}
		if part[len(part)-1] == '\n' {
			l.end()
		}
	}
	return len(p), nil
}

func (l *lines) end() {
	if l.size > maxLine {
		l.each("(a line of " + strconv.Itoa(l.size) + " bytes)")
	} else if line := strings.TrimSpace(string(l.partial)); line != "" {
		l.each(line)
	}
	l.partial, l.size = l.partial[:0], 0
}
