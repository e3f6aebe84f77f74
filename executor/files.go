package executor

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// A download is cancelled beyond this size, so that an endless one cannot fill the disk.
const maxDownload = 256 << 20

// download is a file that the browser saves under its guid.
type download struct {
	guid, name string
	// running says that the latest action began it, and that it is not over.
	running  bool
	complete bool
}

type downloadEvent struct {
	GUID     string      `json:"guid"`
	Frame    cdp.FrameID `json:"frameId"`
	Name     string      `json:"suggestedFilename"`
	State    string      `json:"state"`
	Received float64     `json:"receivedBytes"`
}

// noteDownload follows a download if it is this session's.
func (s *Session) noteDownload(event downloadEvent) {
	if s.frameIDs[event.Frame] {
		s.downloads = append(s.downloads, &download{guid: event.GUID, name: event.Name, running: true})
		s.traffic.popup = false
		s.traffic.activity++
		return
	}
	for _, d := range s.downloads {
		if d.guid != event.GUID {
			continue
		}
		d.running = d.running && event.State == "inProgress"
		d.complete = event.State == "completed"
		if event.State == "inProgress" && event.Received > maxDownload {
			devtools.Send(s.browser.root, browser.CancelDownload, browser.CancelDownloadParams{
				GUID: d.guid, BrowserContextID: s.id,
			})
		}
	}
}

// uploadable maps the names of the task's files and of the downloads to paths.
func (s *Session) uploadable() map[string]string {
	files := map[string]string{}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.downloads {
		if d.complete {
			files[d.name] = filepath.Join(s.dir(), d.guid)
		}
	}
	maps.Copy(files, s.options.Files)
	return files
}

// copyForUpload copies a file to a path that ends in its name, which is what the page sees.
func (s *Session) copyForUpload(name, path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	staged := filepath.Join(s.dir(), "uploads", filepath.Base(name))
	if err := os.MkdirAll(filepath.Dir(staged), 0o700); err != nil {
		return "", err
	}
	return staged, os.WriteFile(staged, data, 0o600)
}

func (a *actionRun) upload(ctx context.Context) (Effect, error) {
	files := a.uploadable()
	var params dom.SetFileInputFilesParams
	for _, name := range a.action.Files {
		if files[name] == "" {
			known := strings.Join(slices.Sorted(maps.Keys(files)), ", ")
			return failed(agent.NoSuchFile, "there is no file %q; this trial has: %s", name, known), nil
		}
		path, err := a.copyForUpload(name, files[name])
		if err != nil {
			return Effect{}, err
		}
		params.Files = append(params.Files, path)
	}

	session := a.aim.world.session
	if a.aim.Now != nil && a.aim.Now.Type == "file" {
		var err error
		if params.ObjectID, err = a.aim.world.object(ctx, "forge.armedElement()"); err != nil {
			return Effect{}, err
		}
	} else {
		chooser, effect, err := a.chooseOrDrop(ctx, params.Files)
		if chooser == nil {
			return effect, err
		}
		session, params.BackendNodeID = chooser.session, chooser.id
	}
	err := a.setFiles(ctx, session, params)
	if devtools.Refused(err) {
		return failed(agent.NotDelivered, "the field did not take the files"), nil
	}
	return done, err
}

// chooseOrDrop clicks the target, and returns the field whose file chooser that opens.
// If there is none, it drops the files on the target.
func (a *actionRun) chooseOrDrop(ctx context.Context, paths []string) (*node, Effect, error) {
	dropsFirst, err := a.onlyTakesDrops(ctx)
	if err != nil {
		return nil, Effect{}, err
	}
	if dropsFirst {
		if accepted, effect, err := a.dropFiles(ctx, paths); accepted || err != nil {
			return nil, effect, err
		}
	}
	session, clicked := a.aim.world.session, time.Now()
	a.update(func() { a.chooser = nil })
	enabled := page.SetInterceptFileChooserDialogParams{Enabled: true}
	if _, err := devtools.Call(ctx, session, page.SetInterceptFileChooserDialog, enabled); err != nil {
		return nil, Effect{}, err
	}
	defer devtools.Send(session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{})
	if effect, err := a.click(ctx); err != nil || effect.Status != agent.OK {
		return nil, effect, err
	}
	decided := func() bool { return a.chooser != nil || a.guard.stop != nil }
	// The chooser may come after a request or a timer.
	if !read(a.Session, decided) {
		err = a.settle(ctx, a.aim.world)
	}
	if err == nil {
		wait := time.Duration(a.timersLeft(a.aim.tab, clicked, a.options.Settle)) * time.Millisecond
		_, err = a.await(ctx, time.Now().Add(max(wait, 0)+waitRecheck), decided)
	}
	if err != nil || read(a.Session, decided) {
		return read(a.Session, func() *node { return a.chooser }), done, err
	}
	if dropsFirst {
		return nil, noUpload, nil
	}

	again, err := a.aimAt(ctx, a.action.Ref, pointAt(a.action.X, a.action.Y), inputMethod{By: "pointer", Until: "drop"})
	if err != nil || !again.isStill(a.aim) {
		return nil, noUpload, err
	}
	a.aim = again
	a.update(func() { a.guard = guardState{} })
	if !a.enforce {
		ask[any](again.world, "observeOnly")
	}
	_, effect, err := a.dropFiles(ctx, paths)
	return nil, effect, err
}
