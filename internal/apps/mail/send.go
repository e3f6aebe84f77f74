package mail

import (
	"net/mail"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

func (b *mailbox) compose(r kit.Request) kit.Reply {
	m := &message{To: r.Field("to"), Cc: r.Field("cc"), Subject: r.Field("subject"), Body: r.Field("body")}
	if m.Subject == "" {
		return kit.Reject("Give the message a subject.")
	}
	if len(r.Uploads) > 0 {
		m.Attachment = &r.Uploads[0]
	}
	return b.send(m)
}

func (b *mailbox) reply(all bool) func(kit.Request, *message) kit.Reply {
	return func(r kit.Request, original *message) kit.Reply {
		m := &message{To: original.From, Subject: "Re: " + original.Subject, Body: r.Field("body")}
		if m.Body == "" {
			return kit.Reject("Write a reply first.")
		}
		if all {
			m.Cc = original.Cc
		}
		return b.send(m)
	}
}

func (b *mailbox) forward(r kit.Request, original *message) kit.Reply {
	body := strings.TrimSpace(r.Field("note") + "\n\nForwarded from " + original.From + ":\n\n" + original.Body)
	return b.send(&message{To: r.Field("to"), Subject: "Fwd: " + original.Subject, Body: body, Attachment: original.Attachment})
}

func (b *mailbox) send(m *message) kit.Reply {
	var toOK, ccOK bool
	m.To, toOK = recipients(m.To)
	m.Cc, ccOK = recipients(m.Cc)
	if m.To == "" || !toOK || !ccOK {
		return kit.Reject("Give each recipient as an email address, with commas between them.")
	}
	m.ID, m.Folder = b.Messages.NextID(), "sent"
	m.Sender, m.From = b.Settings.Name, b.Settings.Address
	b.Messages.Put(m.ID, m)
	return kit.Done("/sent", "Your message to "+m.To+" was sent.")
}

// recipients reduces a list to its bare addresses in lower case.
func recipients(text string) (string, bool) {
	if text == "" {
		return "", true
	}
	list, err := mail.ParseAddressList(text)
	addresses := make([]string, len(list))
	for i, a := range list {
		addresses[i] = strings.ToLower(a.Address)
	}
	return strings.Join(addresses, ", "), err == nil
}
