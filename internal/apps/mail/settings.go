package mail

import (
	"time"

	"github.com/forge/forge/internal/apps/kit"
)

type settings struct {
	Name      string `json:"name"`
	Address   string `json:"address"`
	Away      away   `json:"away"`
	ForwardTo string `json:"forward_to"`
}

type away struct {
	On           bool   `json:"on"`
	Until        string `json:"until"`
	Message      string `json:"message"`
	ContactsOnly bool   `json:"contacts_only"`
}

type contact struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
	Note  string `json:"note"`
}

type filter struct {
	ID    string `json:"id"`
	From  string `json:"from"`
	Label string `json:"label"`
	// Then is the folder that matching mail goes to.
	Then string `json:"then"`
}

func (b *mailbox) setAway(r kit.Request) kit.Reply {
	a := away{On: r.Checked("on"), Until: r.Field("until"), Message: r.Field("message"), ContactsOnly: r.Checked("contacts")}
	if _, err := time.Parse(time.DateOnly, a.Until); a.On && (err != nil || a.Message == "") {
		return kit.Reject("An automatic reply needs a last day and a message.")
	}
	b.Settings.Away = a
	return kit.Done("/settings", "Your automatic reply was saved.")
}

func (b *mailbox) setForwarding(r kit.Request) kit.Reply {
	to, ok := r.Email("to")
	if to != "" && !ok {
		return kit.Reject("Give one email address, or none to stop forwarding.")
	}
	b.Settings.ForwardTo = to
	return kit.Done("/settings", "Forwarding was updated.")
}

func (b *mailbox) addFilter(r kit.Request) kit.Reply {
	from, fromOK := r.Email("from")
	label, labelOK := r.Choice("label", append([]string{""}, labels...))
	then, thenOK := r.Choice("then", []string{"inbox", "archive", "trash"})
	if !fromOK || !labelOK || !thenOK {
		return kit.Reject("A filter needs a sender's address, and what to do with their mail.")
	}
	id := b.Filters.NextID()
	b.Filters.Put(id, &filter{ID: id, From: from, Label: label, Then: then})
	return kit.Done("/settings", "The filter was created.")
}

func (b *mailbox) deleteFilter(_ kit.Request, f *filter) kit.Reply {
	b.Filters.Delete(f.ID)
	return kit.Done("/settings", "The filter was deleted.")
}

func (b *mailbox) deleteContact(_ kit.Request, c *contact) kit.Reply {
	b.Contacts.Delete(c.ID)
	return kit.Done("/contacts", c.Name+" was deleted.")
}
