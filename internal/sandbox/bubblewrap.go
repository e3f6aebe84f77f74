package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
)

// system is what any program needs. Of /etc it has only what holds no secret.
var system = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.cache
	/etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/localtime /etc/fonts /etc/ssl/certs /etc/ssl/openssl.cnf`)

// Ubuntu's profile lets bwrap use user namespaces, and denies capabilities to what it starts.
const userNamespaceAdvice = "It needs user namespaces. On Ubuntu 24.04, allow them to it with: " +
	"sudo apt-get install apparmor-profiles && " +
	"sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && " +
	"sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"

// OfSystem reports whether an absolute path is among the system's own files.
func OfSystem(path string) bool {
	return slices.ContainsFunc(system, func(dir string) bool { return file.Within(dir, path) })
}

// Bubblewrap confines a command on Linux. It has no network but forge's own
// endpoint for the trial, sees no other process, and can write only to its
// private folders.
type Bubblewrap struct {
	path   string
	inputs []Input
	// hidden may not exist yet, as the run folder does not.
	hidden []string
}

// NewBubblewrap confines commands to the system's files, their own program and
// the paths in show, less those in hide. It has tried that this machine lets it.
// The running program must call [Enter] when it is started with [EnterArgs].
func NewBubblewrap(ctx context.Context, show, hide []string) (*Bubblewrap, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("bubblewrap needs Linux; use --container-image instead")
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed: there is no bwrap on PATH; install the package bubblewrap")
	}
	self, err := os.Executable() // it holds the built-in tasks
	if err != nil {
		return nil, err
	}
	b := &Bubblewrap{path: path, hidden: append([]string{self}, hide...)}
	if output, err := exec.CommandContext(ctx, path, append(isolation(), "true")...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("bubblewrap cannot confine a command on this machine (%w): %s\n%s",
			err, bytes.TrimSpace(output), userNamespaceAdvice)
	}
	if b.inputs, err = Inputs(show); err != nil {
		return nil, err
	}
	for _, in := range b.inputs {
		private, err := in.Private(isEvidence)
		if err != nil {
			return nil, err
		}
		b.hidden = append(b.hidden, private...)
	}
	return b, nil
}

// isEvidence picks forge's own folder, and run folders, whose plan holds the tasks.
func isEvidence(path string, entry fs.DirEntry) bool {
	return entry.IsDir() && (entry.Name() == ".forge" || file.Exists(path, "plan.json") && file.Exists(path, "trials"))
}

func isolation() []string {
	args := strings.Fields("--unshare-all --die-with-parent --new-session --cap-drop ALL --proc /proc --dev /dev --tmpfs /tmp")
	for _, path := range system {
		args = append(args, "--ro-bind-try", path, path)
	}
	return args
}

// installation lists what a program outside the system's folders needs beside
// itself, as in a virtual environment or a version manager's folder.
func installation(program string) []string {
	paths := []string{program}
	for link, hops := program, 0; hops < 16; hops++ {
		if bin := filepath.Dir(link); filepath.Base(bin) == "bin" {
			for _, name := range []string{"bin", "lib", "lib64", "libexec", "pyvenv.cfg"} {
				paths = append(paths, filepath.Join(filepath.Dir(bin), name))
			}
		}
		target, err := os.Readlink(link)
		if err != nil {
			break
		}
		link = file.From(filepath.Dir(link), target)
		paths = append(paths, link)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !file.Exists(path) || OfSystem(path) })
}

// files are bwrap's arguments for all that the command may see, beyond the system.
func (b *Bubblewrap) files(program, dir string) ([]string, error) {
	paths := installation(program)
	for _, in := range b.inputs {
		paths = append(paths, in.Path)
	}
	inputs, err := Inputs(slices.DeleteFunc(paths, OfSystem))
	if err != nil {
		return nil, err
	}
	args := []string{"--dir", dir}
	for _, in := range inputs {
		args = append(args, "--ro-bind", in.Real, in.Path)
	}
	for _, path := range system {
		if real, err := file.Real(path); err == nil {
			inputs = append(inputs, Input{path, real})
		}
	}
	masks, err := b.masks(inputs)
	return append(args, masks...), err
}

// masks cover each hidden path, wherever an input would show it.
func (b *Bubblewrap) masks(inputs []Input) (args []string, err error) {
	var hidden []string
	for _, path := range b.hidden {
		if real, err := file.Real(path); err == nil {
			hidden = append(hidden, real)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	outermost, err := Inputs(hidden)
	if err != nil {
		return nil, err
	}
	for _, secret := range outermost {
		info, err := os.Stat(secret.Real)
		if err != nil {
			return nil, err
		}
		for _, in := range inputs {
			if path, held := in.Locate(secret.Real); held && info.IsDir() {
				args = append(args, "--tmpfs", path, "--remount-ro", path)
			} else if held {
				args = append(args, "--ro-bind", os.DevNull, path)
			}
		}
	}
	return args, nil
}
