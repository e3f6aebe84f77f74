// Package admin is Northstar, a workspace's admin console, rendered on the server.
package admin

import (
	"embed"
	"html/template"

	"github.com/forge/forge/internal/apps/kit"
)

//go:embed web
var web embed.FS

var (
	roles        = []string{"Viewer", "Editor", "Admin"}
	teams        = []string{"Engineering", "Support", "Finance", "Marketing"}
	services     = []string{"Billing", "Search", "Analytics", "Notifications"}
	scopes       = []string{"Full access", "Read only"}
	environments = []string{"Production", "Staging"}
	priorities   = []string{"Low", "Normal", "High", "Urgent"}
	timeouts     = []string{"1 hour", "8 hours", "7 days", "30 days"}
)

var theme = kit.NewTheme("Northstar", web, template.FuncMap{
	"roles":        func() []string { return roles },
	"teams":        func() []string { return teams },
	"services":     func() []string { return services },
	"scopes":       func() []string { return scopes },
	"environments": func() []string { return environments },
	"priorities":   func() []string { return priorities },
	"timeouts":     func() []string { return timeouts },
})

type console struct {
	Users    kit.Table[user]   `json:"users"`
	Keys     kit.Table[key]    `json:"keys"`
	Flags    kit.Table[flag]   `json:"flags"`
	Tickets  kit.Table[ticket] `json:"tickets"`
	Security security          `json:"security"`

	// Log grows with every write, so it stays out of the list of changes.
	Log kit.Table[event] `json:"-"`
	Me  string           `json:"-"`
}

// New opens a workspace with a seed's data.
func New(seed uint64) *kit.Site {
	c, facts := generate(kit.NewRand("admin", seed))
	site := kit.NewSite(theme, c, facts)

	site.Handle("GET /{$}", c.overview)
	site.Handle("GET /users", c.listUsers)
	site.Handle("POST /users", c.invite)
	site.Handle("GET /users/{id}", kit.With(&c.Users, c.showUser))
	site.Handle("POST /users/{id}/access", kit.With(&c.Users, c.setAccess))
	site.Handle("POST /users/{id}/suspend", kit.With(&c.Users, c.setStatus("Suspended")))
	site.Handle("POST /users/{id}/reactivate", kit.With(&c.Users, c.setStatus("Active")))
	site.Handle("POST /users/{id}/delete", kit.With(&c.Users, c.deleteUser))

	site.Show("/keys", "keys", "API keys")
	site.Handle("POST /keys", c.createKey)
	site.Handle("POST /keys/{id}/revoke", kit.With(&c.Keys, c.revokeKey))
	site.Show("/flags", "flags", "Feature flags")
	site.Handle("POST /flags/{id}/switch", kit.With(&c.Flags, c.switchFlag))
	site.Handle("POST /flags/{id}/delete", kit.With(&c.Flags, c.deleteFlag))

	site.Handle("GET /tickets", c.listTickets)
	site.Handle("GET /tickets/{id}", kit.With(&c.Tickets, showTicket))
	site.Handle("POST /tickets/{id}/update", kit.With(&c.Tickets, c.updateTicket))
	site.Handle("POST /tickets/{id}/resolve", kit.With(&c.Tickets, c.resolveTicket))

	site.Handle("GET /audit", c.listEvents)
	site.Show("/security", "security", "Security")
	site.Handle("POST /security", c.setSecurity)
	site.Handle("POST /workspace/delete", c.deleteWorkspace)
	return site
}
