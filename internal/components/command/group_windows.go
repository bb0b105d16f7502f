package command

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a job, whose processes Windows ends when its last handle closes. That includes Weir being killed.
type group struct{ job windows.Handle }

func startGroup(command *exec.Cmd) (*group, error) {
	// Windows gives a batch file to cmd.exe, which reads its arguments as commands.
	if kind := strings.ToLower(filepath.Ext(strings.TrimRight(command.Path, ". "))); kind == ".bat" || kind == ".cmd" {
		for _, argument := range command.Args[1:] {
			if strings.ContainsAny(argument, "\"%!^&|<>()\r\n") || strings.ContainsAny(argument, ",;=") && !strings.Contains(argument, " ") {
				return nil, fmt.Errorf("a batch file would not take %.200q as one plain argument", argument)
			}
		}
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("make a job: %w", err)
	}
	g := &group{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		g.kill()
		return nil, err
	}
	var refusal error
	err = command.Process.WithHandle(func(process uintptr) { refusal = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	if err = errors.Join(err, refusal); err != nil && !errors.Is(err, windows.ERROR_ACCESS_DENIED) { // which says that it has ended
		g.kill()
		return nil, errors.Join(fmt.Errorf("put the command in a job: %w", err), command.Process.Kill(), command.Wait())
	}
	return g, nil
}

// interrupt ends the processes at once, since Windows has no way to ask.
func (g *group) interrupt() { _ = windows.TerminateJobObject(g.job, 1) }

// kill must be called once.
func (g *group) kill() { _ = windows.CloseHandle(g.job) }
