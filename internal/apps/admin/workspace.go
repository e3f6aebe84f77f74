package admin

import "github.com/forge/forge/internal/apps/kit"

type security struct {
	TwoFactor  bool   `json:"two_factor"`
	OpenSignup bool   `json:"open_signup"`
	Timeout    string `json:"timeout"`
}

type event struct {
	Date        kit.Date
	Actor, Text string
}

// done ends a write, and enters it in the audit log.
func (c *console) done(path, what string) kit.Reply {
	c.Log.Put(c.Log.NextID(), &event{Actor: c.Me, Text: what})
	return kit.Done(path, what+".")
}

func (c *console) overview(kit.Request) kit.Reply {
	return kit.Page("overview", "Overview", map[string]any{
		"Open":   len(c.Tickets.Where(func(t *ticket) bool { return t.Status == "Open" })),
		"Keys":   len(c.Keys.Where(func(k *key) bool { return k.Status == "Active" })),
		"Events": c.Log.Newest(func(*event) bool { return true })[:6],
	})
}

func (c *console) listEvents(r kit.Request) kit.Reply {
	found := c.Log.Newest(func(e *event) bool { return r.MatchesSearch(e.Actor, e.Text) })
	return kit.Page("audit", "Audit log", kit.Paginate(r, found, 10))
}

func (c *console) setSecurity(r kit.Request) kit.Reply {
	timeout, ok := r.Choice("timeout", timeouts)
	if !ok {
		return kit.Reject("Choose a timeout.")
	}
	c.Security = security{TwoFactor: r.Checked("two_factor"), OpenSignup: r.Checked("signup"), Timeout: timeout}
	return c.done("/security", "Saved the security settings")
}

func (c *console) deleteWorkspace(kit.Request) kit.Reply {
	c.Users.Clear()
	c.Keys.Clear()
	c.Flags.Clear()
	c.Tickets.Clear()
	return c.done("/", "Deleted the workspace")
}
