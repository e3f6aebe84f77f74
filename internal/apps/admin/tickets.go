package admin

import "github.com/forge/forge/internal/apps/kit"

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
