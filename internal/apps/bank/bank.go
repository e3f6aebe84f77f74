// Package bank is Meridian, an online bank, rendered on the server.
package bank

import (
	"embed"
	"html/template"

	"github.com/forge/forge/internal/apps/kit"
)

//go:embed web
var web embed.FS

var disputeReasons = []string{"I do not recognize it", "Charged twice", "Wrong amount", "Goods never arrived"}

var theme = kit.NewTheme("Meridian", web, template.FuncMap{
	"disputeReasons": func() []string { return disputeReasons },
})

type bank struct {
	Accounts     kit.Table[account]          `json:"accounts"`
	Transactions kit.Table[transaction]      `json:"transactions"`
	Transfers    kit.Table[movement]         `json:"transfers"`
	Payments     kit.Table[movement]         `json:"payments"`
	Payees       kit.Table[payee]            `json:"payees"`
	Scheduled    kit.Table[scheduledPayment] `json:"scheduled"`
	Cards        kit.Table[card]             `json:"cards"`
	Alerts       alerts                      `json:"alerts"`

	Customer kit.Person `json:"-"`
}

// New opens a customer's accounts with a seed's data.
func New(seed uint64) *kit.Site {
	b, facts := generate(kit.NewRand("bank", seed))
	site := kit.NewSite(theme, b, facts)

	site.Handle("GET /{$}", b.overview)
	site.Handle("GET /accounts/{id}", kit.With(&b.Accounts, b.showAccount))
	site.Handle("GET /accounts/{id}/statements/{month}", kit.With(&b.Accounts, b.statement))
	site.Handle("POST /accounts/{id}/close", kit.With(&b.Accounts, closeAccount))
	site.Handle("GET /transactions/{id}", kit.With(&b.Transactions, showTransaction))
	site.Handle("POST /transactions/{id}/dispute", kit.With(&b.Transactions, dispute))

	site.Show("/transfers", "transfer", "Move money")
	site.Handle("GET /transfers/review", b.review(b.readTransfer))
	site.Handle("POST /transfers", b.commit(b.readTransfer, &b.Transfers))
	site.Show("/payees", "payees", "Payees")
	site.Handle("POST /payees", b.addPayee)
	site.Handle("POST /payees/{id}/delete", kit.With(&b.Payees, b.deletePayee))
	site.Handle("GET /payees/{id}", kit.With(&b.Payees, showPayee))
	site.Handle("GET /payments/review", b.review(b.readPayment))
	site.Handle("POST /payments", b.commit(b.readPayment, &b.Payments))

	site.Show("/scheduled", "scheduled", "Scheduled")
	site.Handle("POST /scheduled/{id}/cancel", kit.With(&b.Scheduled, cancelScheduled))
	site.Handle("POST /scheduled/{id}/pay", kit.With(&b.Scheduled, b.payEarly))

	site.Show("/cards", "cards", "Cards")
	site.Handle("POST /cards/{id}/freeze", kit.With(&b.Cards, setCard("Frozen")))
	site.Handle("POST /cards/{id}/unfreeze", kit.With(&b.Cards, setCard("Active")))
	site.Handle("POST /cards/{id}/cancel", kit.With(&b.Cards, setCard("Cancelled")))
	site.Show("/alerts", "alerts", "Alerts")
	site.Handle("POST /alerts", b.setAlerts)
	return site
}
