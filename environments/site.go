package environments

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/forge/forge/internal/apps"
)

// openSite finds or starts the task's site, and sets its address and transport.
func (e *Env) openSite(ctx context.Context, opts Options) (err error) {
	if e.network, err = upstream(e.task); err != nil {
		return err
	}
	e.site = e.network
	site := e.task.Site
	var address string
	switch {
	case site.URL != "":
		err = e.takeTurn(ctx)
		address = e.task.Site.URL
	case site.Builtin != "":
		address, err = e.openBuiltin()
	case site.Dir != "":
		address, err = e.openFolder()
	case site.MiniWoB != "":
		address, err = e.openMiniWoB()
	case len(site.Command) > 0:
		address, err = e.startCommand(ctx, opts)
	}
	if err != nil {
		return err
	}
	if e.base, err = parseAddress(address); err != nil {
		return fmt.Errorf("site.url: %w", err)
	}
	e.origin = originOf(e.base)
	return nil
}

func (e *Env) openBuiltin() (string, error) {
	site := e.task.Site
	if site.Seed == nil {
		return "", errors.New("the built-in site has no seed; open the result of Task.Instance")
	}
	app, err := apps.New(site.Builtin, *site.Seed)
	return e.serveInProcess(site.Builtin, app), err
}

// serveInProcess needs no port, so the origin is the same in every trial.
// Browsers treat names under localhost as secure, as they would a real site.
func (e *Env) serveInProcess(name string, h http.Handler) (address string) {
	e.site = handlerTransport{h}
	return "http://" + name + ".forge.localhost"
}
