package cli

import (
	"errors"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/spf13/pflag"
)

// profiles writes Go's profiles of a command, for those who work on Weir.
type profiles struct {
	cpuPath, memoryPath string
	cpu                 *os.File
}

func (p *profiles) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.cpuPath, "cpuprofile", "", "write a CPU profile to this file")
	flags.StringVar(&p.memoryPath, "memprofile", "", "write a profile of allocations to this file")
	flags.Lookup("cpuprofile").Hidden = true
	flags.Lookup("memprofile").Hidden = true
}

func (p *profiles) start() (err error) {
	if p.cpuPath == "" {
		return nil
	}
	if p.cpu, err = os.Create(p.cpuPath); err != nil {
		return err
	}
	return pprof.StartCPUProfile(p.cpu)
}

func (p *profiles) stop() error {
	if p.cpu != nil {
		pprof.StopCPUProfile()
		if err := p.cpu.Close(); err != nil {
			return err
		}
	}
	if p.memoryPath == "" {
		return nil
	}
	file, err := os.Create(p.memoryPath)
	if err != nil {
		return err
	}
	runtime.GC() // the profile is as of the last collection
	return errors.Join(pprof.Lookup("allocs").WriteTo(file, 0), file.Close())
}
