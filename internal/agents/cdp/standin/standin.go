package standin

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/sandbox"
)

const (
	launchesDir = "launches"
	// requestsFile is the named pipe on which each stand-in that starts writes its process id.
	requestsFile = launchesDir + "/requests"

	noChromeDriver = "there is no chromedriver for Selenium, and forge downloads none; " +
		"install one (on Debian, the package chromium-driver), or name it in SE_CHROMEDRIVER"
)

// StandIn answers the launches of one command.
type StandIn struct {
	process *sandbox.Process
	proxy   *cdpproxy.Proxy
	root    string
	// files reaches no further than root, though the command can put links there.
	files *os.Root
	// keeper holds requests open between launches.
	requests, keeper *os.File

	mu      sync.Mutex
	latest  string
	refusal error
}

// New writes the stand-in into the folder of a command that has not started. The caller must call Close.
func New(process *sandbox.Process, proxy *cdpproxy.Proxy) (s *StandIn, err error) {
	s = &StandIn{process: process, proxy: proxy, root: filepath.Join(process.Dir, "browser")}
	if err = s.writeFiles(); err == nil {
		s.files, err = os.OpenRoot(s.root)
	}
	if err != nil {
		return nil, fmt.Errorf("prepare the stand-in for the browser: %w", err)
	}
	if s.requests, err = s.openPipe(requestsFile, os.O_RDONLY); err == nil {
		s.keeper, err = s.openPipe(requestsFile, os.O_WRONLY)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close stops answering. Launches end with the proxy.
func (s *StandIn) Close() {
	_ = s.keeper.Close()
	_ = s.requests.Close()
	_ = s.files.Close()
}

// Launched says how the command last launched a browser, and why its last launch that
// failed did. how is empty if none succeeded.
func (s *StandIn) Launched() (how string, refusal error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest, s.refusal
}

// openPipe does not wait for the other end, which may be gone.
func (s *StandIn) openPipe(name string, mode int) (*os.File, error) {
	file, err := s.files.OpenFile(name, mode|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().Type() != os.ModeNamedPipe {
		err = fmt.Errorf("%s is no named pipe", name)
	}
	if err == nil && runtime.GOOS == "darwin" {
		err = syscall.SetNonblock(int(file.Fd()), false) // Go cannot poll a named pipe there
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Serve answers launches until Close. The command must have started.
func (s *StandIn) Serve() {
	for lines := bufio.NewScanner(s.requests); lines.Scan(); {
		go s.serveOne(filepath.Join(launchesDir, lines.Text()))
	}
}

// request is what chrome.sh has read from its command line.
type request struct {
	program, wants, pipe, port, profile, address, noWindow string
}

func readRequest(from *bufio.Reader) (r request, err error) {
	for _, field := range []*string{&r.program, &r.wants, &r.pipe, &r.port, &r.profile, &r.address, &r.noWindow} {
		text, err := from.ReadSlice(0)
		if err != nil {
			return r, err
		}
		*field = string(text[:len(text)-1])
	}
	return r, nil
}

// serveOne follows one stand-in. Its pipe to forge ends when it dies, and it exits when
// the other ends.
func (s *StandIn) serveOne(name string) {
	in, err := s.openPipe(name+".in", os.O_RDONLY)
	if err != nil {
		return
	}
	defer in.Close()
	out, err := s.openPipe(name+".out", os.O_WRONLY)
	if err != nil {
		return
	}
	defer out.Close()
	reply := func(status, text string) { _, _ = fmt.Fprintln(out, status, strings.ReplaceAll(text, "\n", " ")) }

	from := bufio.NewReaderSize(in, 64<<10)
	r, err := readRequest(from)
	if err == nil && r.wants != "" {
		reply("print", s.answer(r.wants))
		return
	}
	var launch *cdpproxy.Launch
	if err == nil {
		launch, err = s.launch(r)
	}
	if err != nil {
		s.refuse(err)
		reply("fail", "forge: "+err.Error())
		return
	}
	reply("ok", launch.SocketURL())
	go func() {
		defer launch.Close()
		if r.pipe != "" {
			launch.ServePipe(from, out)
		} else {
			_, _ = io.Copy(io.Discard, from)
		}
	}()
	<-launch.Done()
}

func (s *StandIn) refuse(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = why
}

// answer is for a stand-in that only prints something.
func (s *StandIn) answer(wants string) string {
	if wants == "no-chromedriver" {
		s.refuse(errors.New(noChromeDriver))
		return noChromeDriver
	}
	product, _ := s.proxy.Product() // it fails only once the trial is over
	_, version, _ := strings.Cut(product, "/")
	if wants == "product-version" {
		return version
	}
	return "Chromium " + version
}

func (s *StandIn) launch(r request) (*cdpproxy.Launch, error) {
	if r.pipe == "" && r.port == "" {
		return nil, errors.New("a trial's browser can only be launched with --remote-debugging-pipe or --remote-debugging-port")
	}
	options := cdpproxy.LaunchOptions{Profile: r.profile, Address: r.address, NoWindow: r.noWindow != ""}
	way := "a pipe"
	if r.port != "" {
		port, err := strconv.ParseUint(r.port, 10, 16)
		if err == nil {
			options.Port, err = s.process.Listen(int(port))
		}
		if err != nil {
			return nil, fmt.Errorf("the browser cannot have --remote-debugging-port=%.20s: %w", r.port, err)
		}
		way = "a port"
	}
	variable := "PATH" // a program that was found there may know only its name
	if below, ours := strings.CutPrefix(r.program, s.root+"/"); ours {
		variable, _, _ = strings.Cut(below, "/")
	}
	launch, err := s.proxy.Launch(options)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.latest = fmt.Sprintf("launched the trial's browser through %.30s, with %s", variable, way)
	}
	return launch, err
}
