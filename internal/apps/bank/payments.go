package bank

import (
	"fmt"
	"regexp"

	"github.com/forge/forge/internal/apps/kit"
)

// instantFee is charged for a payment that arrives at once.
const instantFee kit.Money = 450

type payee struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Number string `json:"number"`
	Note   string `json:"note"`
}

// movement is a transfer between the customer's accounts, or a payment.
type movement struct {
	From   string    `json:"from"`
	To     string    `json:"to"`
	Amount kit.Money `json:"amount"`
	Fee    kit.Money `json:"fee"`
	Memo   string    `json:"memo"`
}

// draft is a movement that has been checked and not yet made.
type draft struct {
	movement
	Source *account
	// Target is nil when the money leaves the bank.
	Target              *account
	Kind, Party, Number string
}

// reader makes a draft of a form, or says what is wrong with it.
type reader func(kit.Request) (d draft, problem string)

func (b *bank) readTransfer(r kit.Request) (draft, string) {
	to := b.Accounts.Get(r.Field("to"))
	if to == nil || to.Closed || to.ID == r.Field("from") {
		return draft{}, "Choose two different accounts."
	}
	return b.fund(r, draft{Kind: "transfer", Target: to, Party: to.Name, Number: to.Number})
}

func (b *bank) readPayment(r kit.Request) (draft, string) {
	to := b.Payees.Get(r.Field("to"))
	speed, ok := r.Choice("speed", []string{"standard", "instant"})
	if to == nil || !ok {
		return draft{}, "Choose a payee and a speed."
	}
	d := draft{Kind: "payment", Party: to.Name, Number: to.Number}
	if speed == "instant" {
		d.Fee = instantFee
	}
	return b.fund(r, d)
}

func (b *bank) fund(r kit.Request, d draft) (draft, string) {
	var ok bool
	d.From, d.To, d.Memo = r.Field("from"), r.Field("to"), r.Field("memo")
	d.Source = b.Accounts.Get(d.From)
	if d.Amount, ok = kit.ParseMoney(r.Field("amount")); !ok {
		return d, "Give the amount in dollars, such as 25.50."
	}
	return d, d.shortfall()
}

func (d draft) shortfall() string {
	switch {
	case d.Source == nil || d.Source.Closed:
		return "Choose an open account to pay from."
	case d.Left() < 0:
		return fmt.Sprintf("%s holds only %s.", d.Source.Name, d.Source.Balance)
	}
	return ""
}

// Left is the source's balance once the movement is made.
func (d draft) Left() kit.Money { return d.Source.Balance - d.Amount - d.Fee }

func (b *bank) review(read reader) kit.Handler {
	return func(r kit.Request) kit.Reply {
		d, problem := read(r)
		if problem != "" {
			return kit.Reject(problem)
		}
		return kit.Page("review", "Review your "+d.Kind, d)
	}
}

func (b *bank) commit(read reader, record *kit.Table[movement]) kit.Handler {
	return func(r kit.Request) kit.Reply {
		d, problem := read(r)
		if problem != "" {
			return kit.Reject(problem)
		}
		record.Put(record.NextID(), &d.movement)
		b.post(d.Source, d.Party, d.Memo, -d.Amount-d.Fee)
		if d.Target != nil {
			b.post(d.Target, d.Source.Name, d.Memo, d.Amount)
		}
		return kit.Done("/accounts/"+d.From, fmt.Sprintf("Your %s of %s to %s is complete.", d.Kind, d.Amount, d.Party))
	}
}

func showPayee(_ kit.Request, p *payee) kit.Reply { return kit.Page("pay", "Pay "+p.Name, p) }

var accountNumber = regexp.MustCompile(`^\d{8}$`)

func (b *bank) addPayee(r kit.Request) kit.Reply {
	p := &payee{ID: b.Payees.NextID(), Name: r.Field("name"), Number: r.Field("number"), Note: r.Field("note")}
	if p.Name == "" || !accountNumber.MatchString(p.Number) {
		return kit.Reject("A payee needs a name and an account number of eight digits.")
	}
	b.Payees.Put(p.ID, p)
	return kit.Done("/payees", p.Name+" was added to your payees.")
}

func (b *bank) deletePayee(_ kit.Request, p *payee) kit.Reply {
	b.Payees.Delete(p.ID)
	return kit.Done("/payees", p.Name+" was deleted.")
}
