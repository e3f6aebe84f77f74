package mail

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

type message struct {
	ID         string    `json:"id"`
	Folder     string    `json:"folder"`
	Sender     string    `json:"sender"`
	From       string    `json:"from"`
	To         string    `json:"to"`
	Cc         string    `json:"cc"`
	Subject    string    `json:"subject"`
	Body       string    `json:"body"`
	Date       kit.Date  `json:"date"`
	Label      string    `json:"label"`
	Starred    bool      `json:"starred"`
	Attachment *kit.File `json:"attachment"`
	// Unread stays out of the state API, so that reading is never a change.
	Unread bool `json:"-"`
}

// Preview is the start of the body, which a list shows.
func (m *message) Preview() string {
	words := strings.Fields(m.Body)
	return strings.TrimRight(strings.Join(words[:min(len(words), 8)], " "), ".,:")
}

func (m *message) in(view string) bool {
	switch view {
	case "search":
		return m.Folder != "trash" && m.Folder != "spam"
	case "starred":
		return m.Starred && m.in("search")
	}
	return m.Folder == view
}

// Unread counts the inbox's unread messages.
func (b *mailbox) Unread() int {
	return len(b.Messages.Where(func(m *message) bool { return m.Unread && m.in("inbox") }))
}

func (b *mailbox) list(f folder) kit.Handler {
	return func(r kit.Request) kit.Reply {
		found := b.Messages.Newest(func(m *message) bool {
			return m.in(f.ID) && r.MatchesSearch(m.Sender, m.From, m.To, m.Subject, m.Body, m.Label)
		})
		return kit.Page("list", f.Name, map[string]any{"Folder": f.ID, "Page": kit.Paginate(r, found, 12)})
	}
}

// selection applies a toolbar's verb to the ticked messages, or to the open one.
func (b *mailbox) selection(result string, apply func(*message)) kit.Handler {
	return func(r kit.Request) kit.Reply {
		picked := b.Messages.Pick(r.Form["id"])
		if picked == nil {
			return kit.Reject("Select at least one message first.")
		}
		back := "/" + picked[0].Folder
		for _, m := range picked {
			apply(m)
		}
		if len(picked) > 1 {
			return kit.Done(back, fmt.Sprintf("%d messages were %s.", len(picked), result))
		}
		return kit.Done(back, "The message was "+result+".")
	}
}

func (b *mailbox) erase(m *message) { b.Messages.Delete(m.ID) }

func (b *mailbox) emptyTrash(kit.Request) kit.Reply {
	for _, m := range b.Messages.Where(func(m *message) bool { return m.in("trash") }) {
		b.erase(m)
	}
	return kit.Done("/trash", "The trash was emptied.")
}

func open(_ kit.Request, m *message) kit.Reply {
	m.Unread = false
	return kit.Page("message", cmp.Or(m.Subject, "No subject"), m)
}

func attachment(_ kit.Request, m *message) kit.Reply {
	if m.Attachment == nil {
		return kit.NotFound()
	}
	return kit.Download(*m.Attachment)
}
