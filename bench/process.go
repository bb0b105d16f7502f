//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// process is a program under measurement.
type process struct {
	command *exec.Cmd
	started time.Time
	ended   chan struct{}
	err     error // once it has ended
	usage   usage

	mu     sync.Mutex
	output bytes.Buffer
}

// usage is what a process took from its start to its end.
type usage struct {
	wall, cpu time.Duration
	peakRSS   int64
	written   int64 // to disk
}

const samplePeriod = 10 * time.Millisecond

func start(ctx context.Context, words ...string) (*process, error) {
	p := &process{command: exec.CommandContext(ctx, words[0], words[1:]...), started: time.Now(), ended: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = p, p
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go p.watch()
	return p, nil
}

// measure runs a program to its end.
func measure(ctx context.Context, words ...string) (usage, error) {
	p, err := start(ctx, words...)
	if err != nil {
		return usage{}, err
	}
	<-p.ended
	return p.usage, p.err
}

// watch samples the peak from /proc, as the one that wait reports is at least this program's own.
func (p *process) watch() {
	defer close(p.ended)
	waited := make(chan error)
	go func() { waited <- p.command.Wait() }()
	for tick := time.Tick(samplePeriod); ; {
		select {
		case <-tick:
			p.usage.peakRSS = max(p.usage.peakRSS, p.memory("VmHWM"))
		case err := <-waited:
			state := p.command.ProcessState
			p.usage.wall, p.usage.cpu = time.Since(p.started), state.UserTime()+state.SystemTime()
			p.usage.written = state.SysUsage().(*syscall.Rusage).Oublock * 512
			if err != nil {
				p.err = fmt.Errorf("%s: %w\n%s", filepath.Base(p.command.Path), err, p.output.String())
			}
			return
		}
	}
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *process) said(text string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Contains(p.output.Bytes(), []byte(text))
}

// await returns once done is true, with the time since the process started.
func (p *process) await(done func() bool) (time.Duration, error) {
	for tick := time.Tick(samplePeriod); !done(); {
		select {
		case <-tick:
		case <-p.ended:
			if !done() {
				return 0, errors.Join(errors.New("the program ended too soon"), p.err)
			}
		}
	}
	return time.Since(p.started), nil
}

func (p *process) awaitLog(text string) (time.Duration, error) {
	return p.await(func() bool { return p.said(text) })
}

// end sends a signal, and waits.
func (p *process) end(signal os.Signal) usage {
	_ = p.command.Process.Signal(signal) // it may have ended already
	<-p.ended
	return p.usage
}

// memory returns a size from /proc/PID/status, or 0 if the process is gone.
func (p *process) memory(field string) (size int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &size)
	return size << 10
}

// cpuTime returns the time that the process has run so far, from the scheduler's count for each thread.
func (p *process) cpuTime() (total time.Duration, err error) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.command.Process.Pid))
	if err != nil || len(threads) == 0 {
		return 0, errors.Join(errors.New("the kernel shows no scheduler statistics for the program"), err)
	}
	for _, thread := range threads {
		text, err := os.ReadFile(thread)
		var nanoseconds int64
		if err == nil {
			_, err = fmt.Sscan(string(text), &nanoseconds)
		}
		if err != nil {
			return 0, err
		}
		total += time.Duration(nanoseconds)
	}
	return total, nil
}
