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

type ticket struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Reporter string   `json:"reporter"`
	Text     string   `json:"text"`
	Opened   kit.Date `json:"opened"`
	Priority string   `json:"priority"`
	Assignee string   `json:"assignee"` // a user's ID
	Status   string   `json:"status"`
	Notes    []string `json:"notes"`
}

func (c *console) listTickets(r kit.Request) kit.Reply {
	found := c.Tickets.Newest(func(t *ticket) bool { return r.MatchesSearch(t.ID, t.Title, t.Reporter) })
	return kit.Page("tickets", "Tickets", kit.Paginate(r, found, 10))
}

func showTicket(_ kit.Request, t *ticket) kit.Reply { return kit.Page("ticket", t.Title, t) }

func (c *console) updateTicket(r kit.Request, t *ticket) kit.Reply {
	priority, ok := r.Choice("priority", priorities)
	assignee := r.Field("assignee")
	if !ok || assignee != "" && c.Users.Get(assignee) == nil {
		return kit.Reject("Choose a priority, and an assignee from this workspace.")
	}
	t.Priority, t.Assignee = priority, assignee
	if r.Filled("note") {
		t.Notes = append(t.Notes, r.Field("note"))
	}
	return c.done("/tickets/"+t.ID, "Updated ticket "+t.ID)
}

func (c *console) resolveTicket(_ kit.Request, t *ticket) kit.Reply {
	t.Status = "Resolved"
	return c.done("/tickets/"+t.ID, "Resolved ticket "+t.ID+" and told the reporter")
}
