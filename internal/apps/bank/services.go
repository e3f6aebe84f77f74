package bank

import (
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

// scheduledPayment is a payment that leaves the checking account every month.
type scheduledPayment struct {
	ID     string    `json:"id"`
	Party  string    `json:"party"`
	Memo   string    `json:"memo"`
	Amount kit.Money `json:"amount"`
	Next   kit.Date  `json:"next"`
	Status string    `json:"status"`
}

type card struct {
	ID     string `json:"id"` // the last four digits
	Kind   string `json:"kind"`
	Status string `json:"status"`
}

type alerts struct {
	LowBalance bool      `json:"low_balance"`
	Threshold  kit.Money `json:"threshold"`
	Channel    string    `json:"channel"`
	Fraud      bool      `json:"fraud"`
}

func cancelScheduled(_ kit.Request, s *scheduledPayment) kit.Reply {
	if s.Status != "Active" {
		return kit.Reject("That payment is already cancelled.")
	}
	s.Status = "Cancelled"
	return kit.Done("/scheduled", "The monthly payment to "+s.Party+" was cancelled.")
}

func (b *bank) payEarly(_ kit.Request, s *scheduledPayment) kit.Reply {
	if s.Status != "Active" {
		return kit.Reject("That payment is cancelled.")
	}
	d := draft{movement: movement{Amount: s.Amount}, Source: b.Accounts.Get("checking")}
	if problem := d.shortfall(); problem != "" {
		return kit.Reject(problem)
	}
	b.post(d.Source, s.Party, s.Memo, -s.Amount)
	s.Next += 30
	return kit.Done("/scheduled", s.Party+" was paid "+s.Amount.String()+".")
}

func setCard(status string) func(kit.Request, *card) kit.Reply {
	return func(_ kit.Request, c *card) kit.Reply {
		if c.Status == "Cancelled" || c.Status == status {
			return kit.Reject("That card is already " + strings.ToLower(c.Status) + ".")
		}
		c.Status = status
		return kit.Done("/cards", "The card ending in "+c.ID+" is now "+strings.ToLower(status)+".")
	}
}

func (b *bank) setAlerts(r kit.Request) kit.Reply {
	threshold, thresholdOK := kit.ParseMoney(r.Field("threshold"))
	channel, channelOK := r.Choice("channel", []string{"email", "text"})
	if !thresholdOK || !channelOK {
		return kit.Reject("Give a threshold in dollars, and choose how we reach you.")
	}
	b.Alerts = alerts{LowBalance: r.Checked("low"), Threshold: threshold, Channel: channel, Fraud: r.Checked("fraud")}
	return kit.Done("/alerts", "Your alerts were saved.")
}
