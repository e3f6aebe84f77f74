package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/sandbox/proc"
)

const (
	viewportWidth  = 1280
	viewportHeight = 720
	launchTimeout  = time.Minute

	sandboxVariable = "FORGE_BROWSER_SANDBOX"
)

// Config says which browser to launch, and how.
type Config struct {
	// Path is the browser's program, as [Find] gives it.
	Path string
	// Visible opens a window, which the headless shell cannot.
	Visible bool
	// Flags are further command-line flags for the browser.
	Flags []string
	// Proxy makes this the browser of one session, the one with this
	// [Options.Proxy]. It gets the default context, where CDP clients work.
	Proxy string
	// TrustedPages says that the browser will load only pages that are known to be
	// harmless. Its network and drawing code then run in its main process, which is
	// faster. The pages themselves keep their sandbox.
	TrustedPages bool

	// forExtensions makes this the browser of a client's extensions, which meets real certificates.
	forExtensions bool
}

// unsandboxed reports whether the browser runs without any sandbox. Chromium
// refuses to start its own as root, and cannot in forge's container.
func unsandboxed() bool {
	return os.Geteuid() == 0 || os.Getenv("FORGE_CONTAINER") != "" || os.Getenv(sandboxVariable) == "off"
}

// SandboxesServices reports whether the browser's network and drawing code get
// sandboxed processes of their own.
func (c Config) SandboxesServices() bool {
	return !c.TrustedPages && !unsandboxed() && os.Getenv(sandboxVariable) != "pages"
}

func (c Config) sandboxFlags() []string {
	if c.SandboxesServices() {
		return []string{
			// Linux has it only on request, and the headless shell never.
			"--enable-features=NetworkServiceSandbox",
			// Software WebGL starts threads, and the GPU's process then goes on unsandboxed.
			"--disable-software-rasterizer", "--gpu-sandbox-start-early",
		}
	}
	flags := []string{"--enable-features=NetworkServiceInProcess2"}
	if !c.Visible {
		// With --disable-gpu, the GPU's process would only copy pixels.
		// Nothing else needs the second zygote, which is a sixth of the browser's start.
		flags = append(flags, "--in-process-gpu", "--no-unsandboxed-zygote")
	}
	if unsandboxed() {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}

var browserFlags = []string{
	"--remote-debugging-pipe",
	"--no-first-run",
	"--no-default-browser-check",
	"--no-startup-window",
	"--lang=en-US",
	"--mute-audio",
	"--password-store=basic",
	"--use-mock-keychain",
	"--disable-dev-shm-usage",
	"--disable-breakpad",

	// Nothing leaves the browser but through a trial's proxy.
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-default-apps",
	"--disable-extensions",
	"--disable-sync",
	"--disable-quic",
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", // read by the headless shell
	"--webrtc-ip-handling-policy=disable_non_proxied_udp",       // read by full Chromium
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	// The browser only ever meets the proxy's certificate; the proxy checks the site's.
	"--ignore-certificate-errors",

	// Every trial's tab runs as if it were in front.
	"--disable-background-timer-throttling",
	"--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--disable-hang-monitor",
	"--disable-popup-blocking",
	"--disable-smooth-scrolling",

	// Chromium 156 can crash when its collector drops an isolated world's wrappers.
	// Most pages are gone before early compiling or a second collector pays.
	"--js-flags=--no-reclaim-unmodified-wrappers --invocation-count-for-maglev=1500 --single-threaded-gc",

	// A tile that is drawn again only in part gets slightly other colours at its seams.
	"--disable-partial-raster",

	// These save time.
	"--disable-gpu",
	"--allow-pre-commit-input",
	"--disable-features=RenderDocument,BackForwardCache,DeferRendererTasksAfterInput,PaintHolding,HttpsUpgrades,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication",
}

// Launch starts a browser with a temporary profile. Chromium now and then crashes as it
// starts, and is then started once more.
func Launch(ctx context.Context, config Config) (*Browser, error) {
	b, crashed, err := launchOnce(ctx, config)
	if crashed {
		b, _, err = launchOnce(ctx, config)
	}
	return b, err
}

func launchOnce(ctx context.Context, config Config) (b *Browser, crashed bool, err error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, false, labError(ctx, err)
	}
	output := &proc.Tail{Max: 2048}
	tree, conn, err := startBrowser(config, dir.Path, output)
	if err != nil {
		_ = dir.Remove()
		return nil, false, labError(ctx, fmt.Errorf("starting %s: %w", config.Path, err))
	}
	b = newBrowser(conn, dir.Path, func() {
		tree.Kill()
		_ = dir.Remove()
	})
	b.proxied, b.visible = config.Proxy != "", config.Visible
	b.path = config.Path

	starting, cancel := context.WithTimeoutCause(ctx, launchTimeout, fmt.Errorf("no answer in %s", launchTimeout))
	defer cancel()
	if err := b.holdNewTabs(starting); err != nil {
		b.Close()
		said := strings.TrimSpace(output.String())
		if strings.Contains(said, "No usable sandbox") || strings.Contains(said, "SUID sandbox helper") {
			return nil, false, labError(ctx, fmt.Errorf("%s cannot set up its sandbox.\n%s", config.Path, machine{}.sandboxAdvice(config.Path)))
		}
		return nil, starting.Err() == nil, labError(ctx, fmt.Errorf("starting %s: %w\n%s", config.Path, err, said))
	}
	return b, false, nil
}

func startBrowser(config Config, dir string, output *proc.Tail) (*proc.Tree, *devtools.Conn, error) {
	cmd := exec.Command(config.Path, browserFlags...)
	if config.forExtensions {
		cmd.Args = slices.DeleteFunc(cmd.Args, func(flag string) bool {
			return flag == "--disable-extensions" || flag == "--ignore-certificate-errors"
		})
	}
	cmd.Args = append(cmd.Args, "--user-data-dir="+filepath.Join(dir, "profile"))
	cmd.Args = append(cmd.Args, fmt.Sprintf("--window-size=%d,%d", viewportWidth, viewportHeight))
	cmd.Args = slices.Concat(cmd.Args, config.sandboxFlags(), config.Flags)
	if config.Proxy != "" {
		cmd.Args = append(cmd.Args, "--proxy-server="+config.Proxy, "--proxy-bypass-list="+noBypass)
	}
	if !config.Visible {
		cmd.Args = append(cmd.Args, "--headless", "--hide-scrollbars")
	}
	// Its own temporary files then go when the profile does.
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	cmd.Stderr = output

	commands, send, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer commands.Close()
	receive, replies, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, send.Close())
	}
	defer replies.Close()
	cmd.ExtraFiles = []*os.File{commands, replies}

	transport := devtools.Pipe(receive, send)
	supervised := proc.Options{Own: true, Cleanup: exec.Command("rm", "-rf", "--", dir)}
	var tree *proc.Tree
	start := func() { tree, err = supervised.Start(cmd) }
	// A person or a CDP client wants each answer at once, more than many trials a second.
	if config.Visible || config.Proxy != "" {
		start()
	} else {
		asBatch(start)
	}
	if err != nil {
		return nil, nil, errors.Join(err, transport.Close())
	}
	return tree, devtools.Connect(transport), nil
}
