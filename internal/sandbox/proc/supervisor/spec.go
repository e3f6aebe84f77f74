package supervisor

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"time"
)

// Name is the zeroth argument that makes a program a supervisor. The only other
// one is the number of its control socket, which follows the command's files.
const Name = "command-supervisor"

// What the owner sends on the control socket after the [Spec], a byte each. A
// socket that closes without Kill means that the owner has died.
const (
	// Kill ends the whole tree.
	Kill = 'k'
	// Keep comes with a file, which then stays open until the tree is gone.
	Keep = 'f'
)

// Spec is a command to supervise. It crosses the control socket, so that the
// supervisor does not look like the command in a list of processes.
type Spec struct {
	Path      string
	Args, Env []string
	// Grace is how long the command has after SIGTERM, if the owner dies.
	Grace time.Duration
	// Cleanup is a program's path and its arguments, to run if the owner dies.
	Cleanup []string
	// SpareDaemons leaves alone whatever detaches itself from the command.
	SpareDaemons bool
}

// Send has the supervisor start the command. It answers for [Started].
func (s Spec) Send(control io.Writer) error {
	settings := []string{s.Path, s.Grace.String(), strconv.FormatBool(s.SpareDaemons)}
	for _, list := range [][]string{settings, s.Args, s.Env, s.Cleanup} {
		if err := writeList(control, list...); err != nil {
			return err
		}
	}
	return nil
}

func readSpec(control io.Reader) (s Spec, err error) {
	var settings []string
	for _, list := range []*[]string{&settings, &s.Args, &s.Env, &s.Cleanup} {
		if *list, err = readList(control); err != nil {
			return s, err
		}
	}
	s.Path, s.SpareDaemons = settings[0], settings[2] == "true"
	s.Grace, err = time.ParseDuration(settings[1])
	return s, err
}

// A list is its size in bytes, in sizeDigits digits, and then a quoted line for
// each item. A library for this would have to start up before every command.
const sizeDigits = 10

func writeList(w io.Writer, list ...string) error {
	var lines []byte
	for _, item := range list {
		lines = append(strconv.AppendQuote(lines, item), '\n')
	}
	size := strconv.Itoa(len(lines))
	_, err := io.WriteString(w, strings.Repeat("0", sizeDigits-len(size))+size+string(lines))
	return err
}

func readList(r io.Reader) (list []string, err error) {
	digits := make([]byte, sizeDigits)
	if _, err := io.ReadFull(r, digits); err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(string(digits))
	if err != nil {
		return nil, err
	}
	lines := make([]byte, size)
	if _, err := io.ReadFull(r, lines); err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(lines)) {
		item, err := strconv.Unquote(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func writeStarted(w io.Writer, pid int, failure error) error {
	if failure != nil {
		return writeList(w, "0", failure.Error())
	}
	return writeList(w, strconv.Itoa(pid))
}

// Started waits for the process id of the command.
func Started(r io.Reader) (pid int, err error) {
	answer, err := readList(r)
	if err != nil {
		return 0, errors.New("the command's supervisor ended before it had started the command")
	}
	if len(answer) > 1 {
		return 0, errors.New(answer[1])
	}
	return strconv.Atoi(answer[0])
}
