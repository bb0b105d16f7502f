package project

import (
	_ "embed" // for the list of modules
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const (
	// SDKFolder is where a project has its copy of the SDK.
	SDKFolder  = "weir-sdk"
	weirModule = "github.com/weirflow/weir"
)

// sdkModules lists those of Weir's requirements that the SDK needs, on any system. A test holds it current.
//
//go:embed modules.txt
var sdkModules string

// Update replaces a project's copy of the SDK, and adds what that needs to its go.mod and go.sum. The project's own
// requirements stay, and none is lowered.
func Update(dir string, sdk fs.FS) error {
	own, err := readProject(dir)
	if err != nil {
		return err
	}
	needed, err := trimmedModule(sdk)
	if err != nil {
		return err
	}
	if err := require(own, needed); err != nil {
		return err
	}
	sums, err := joinedSums(dir, sdk, needed)
	if err != nil {
		return err
	}
	if err := replaceCopy(dir, sdk, needed); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666), os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(own.Syntax), 0o666))
}

func readProject(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse("there is no %s; name the folder of a plug-in's project", path)
	} else if err != nil {
		return nil, err
	}
	own, err := modfile.Parse(path, text, nil)
	if err != nil {
		return nil, refuse("%v", err)
	}
	if !slices.ContainsFunc(own.Replace, func(r *modfile.Replace) bool {
		return r.Old.Path == weirModule && filepath.Clean(r.New.Path) == SDKFolder
	}) {
		return nil, refuse("%s takes the SDK from elsewhere; to use a copy, add: replace %s => ./%s", path, weirModule, SDKFolder)
	}
	return own, nil
}

// trimmedModule returns Weir's go.mod with only what the SDK needs.
func trimmedModule(sdk fs.FS) (*modfile.File, error) {
	text, err := fs.ReadFile(sdk, "go.mod")
	if err != nil {
		return nil, err
	}
	whole, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return nil, err
	}
	trimmed, wanted := new(modfile.File), strings.Fields(sdkModules)
	if err := errors.Join(trimmed.AddModuleStmt(weirModule), trimmed.AddGoStmt(whole.Go.Version)); err != nil {
		return nil, err
	}
	for _, r := range whole.Require {
		if slices.Contains(wanted, r.Mod.Path) {
			trimmed.AddNewRequire(r.Mod.Path, r.Mod.Version, r.Indirect)
		}
	}
	return trimmed, nil
}

func require(own, needed *modfile.File) (err error) {
	if own.Go == nil || version.Compare("go"+own.Go.Version, "go"+needed.Go.Version) < 0 {
		err = own.AddGoStmt(needed.Go.Version)
	}
	all := slices.Clone(own.Require)
	for _, r := range needed.Require {
		at := slices.IndexFunc(all, func(have *modfile.Require) bool { return have.Mod.Path == r.Mod.Path })
		if at < 0 {
			all = append(all, &modfile.Require{Mod: r.Mod, Indirect: true})
		} else if semver.Compare(all[at].Mod.Version, r.Mod.Version) < 0 {
			all[at] = &modfile.Require{Mod: r.Mod, Indirect: all[at].Indirect}
		}
	}
	own.SetRequireSeparateIndirect(all)
	own.Cleanup()
	return err
}

// joinedSums adds the checksums of the needed modules' code, and of every go.mod that Go may read to choose versions.
func joinedSums(dir string, sdk fs.FS, needed *modfile.File) ([]byte, error) {
	own, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	carried, err := fs.ReadFile(sdk, "go.sum")
	if err != nil {
		return nil, err
	}
	lines := linesOf(own)
	for _, line := range linesOf(carried) {
		if strings.Contains(line, "/go.mod ") || slices.ContainsFunc(needed.Require, func(r *modfile.Require) bool {
			return strings.HasPrefix(line, r.Mod.Path+" "+r.Mod.Version+" ")
		}) {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(slices.Compact(lines), "\n") + "\n"), nil
}

func linesOf(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

// replaceCopy writes the new copy beside the old one first, so that a full disk leaves the old one whole.
func replaceCopy(dir string, sdk fs.FS, needed *modfile.File) error {
	staging, err := os.MkdirTemp(dir, "."+SDKFolder+"-")
	if err != nil {
		return err
	}
	fresh, target := filepath.Join(staging, SDKFolder), filepath.Join(dir, SDKFolder)
	if err = os.CopyFS(fresh, sdk); err == nil {
		err = errors.Join(os.Remove(filepath.Join(fresh, "go.sum")), os.WriteFile(filepath.Join(fresh, "go.mod"), modfile.Format(needed.Syntax), 0o666))
	}
	if err == nil {
		err = os.RemoveAll(target)
	}
	if err == nil {
		err = os.Rename(fresh, target)
	}
	if err = errors.Join(err, os.RemoveAll(staging)); err != nil {
		return fmt.Errorf("write the copy of the SDK: %w", err)
	}
	return nil
}
