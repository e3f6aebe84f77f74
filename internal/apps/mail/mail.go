// Package mail is Larkmail, a mail client, rendered on the server.
package mail

import (
	"embed"
	"html/template"

	"github.com/forge/forge/internal/apps/kit"
)

//go:embed web
var web embed.FS

type folder struct{ ID, Name, Icon string }

var (
	folders = []folder{
		{"inbox", "Inbox", "inbox"}, {"starred", "Starred", "star"}, {"sent", "Sent", "send"},
		{"archive", "Archived", "archive"}, {"spam", "Spam", "warning"}, {"trash", "Trash", "trash"},
	}
	labels = []string{"Work", "Receipts", "Travel", "Personal"}
	// moves maps each verb of the toolbar to the folder that it leads to.
	moves = map[string]string{"archive": "archive", "spam": "spam", "trash": "trash", "restore": "inbox"}
)

var theme = kit.NewTheme("Larkmail", web, template.FuncMap{
	"folders": func() []folder { return folders },
	"labels":  func() []string { return labels },
})

type mailbox struct {
	Messages kit.Table[message] `json:"messages"`
	Contacts kit.Table[contact] `json:"contacts"`
	Filters  kit.Table[filter]  `json:"filters"`
	Settings settings           `json:"settings"`
}

// New opens a mailbox with a seed's data.
func New(seed uint64) *kit.Site {
	b, facts := generate(kit.NewRand("mail", seed))
	site := kit.NewSite(theme, b, facts)

	site.Handle("GET /{$}", b.list(folders[0]))
	for _, f := range folders {
		site.Handle("GET /"+f.ID, b.list(f))
	}
	site.Handle("GET /search", b.list(folder{ID: "search", Name: "Search results"}))
	for verb, to := range moves {
		site.Handle("POST /messages/"+verb, b.selection("moved to "+to, func(m *message) { m.Folder = to }))
	}
	site.Handle("POST /messages/star", b.selection("updated", func(m *message) { m.Starred = !m.Starred }))
	site.Handle("POST /messages/erase", b.selection("deleted for good", b.erase))
	site.Handle("POST /trash/empty", b.emptyTrash)

	site.Handle("GET /messages/{id}", kit.With(&b.Messages, open))
	site.Handle("GET /messages/{id}/attachment", kit.With(&b.Messages, attachment))
	site.Handle("POST /messages/{id}/reply", kit.With(&b.Messages, b.reply(false)))
	site.Handle("POST /messages/{id}/reply-all", kit.With(&b.Messages, b.reply(true)))
	site.Handle("POST /messages/{id}/forward", kit.With(&b.Messages, b.forward))
	site.Show("/compose", "compose", "New message")
	site.Handle("POST /send", b.compose)

	site.Show("/contacts", "contacts", "Contacts")
	site.Handle("POST /contacts/{id}/delete", kit.With(&b.Contacts, b.deleteContact))
	site.Show("/settings", "settings", "Settings")
	site.Handle("POST /settings/away", b.setAway)
	site.Handle("POST /settings/forwarding", b.setForwarding)
	site.Handle("POST /filters", b.addFilter)
	site.Handle("POST /filters/{id}/delete", kit.With(&b.Filters, b.deleteFilter))
	return site
}
