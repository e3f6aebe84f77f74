package bank

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

type account struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Number  string    `json:"number"`
	Balance kit.Money `json:"balance"`
	Closed  bool      `json:"closed"`
}

type transaction struct {
	ID      string    `json:"id"`
	Account string    `json:"account"`
	Date    kit.Date  `json:"date"`
	Party   string    `json:"party"`
	Memo    string    `json:"memo"`
	Amount  kit.Money `json:"amount"` // negative when money leaves
	Dispute string    `json:"dispute"`
}

type month struct{ ID, Name string }

var statements = []month{{"2026-02", "February 2026"}, {"2026-01", "January 2026"}, {"2025-12", "December 2025"}}

// Open lists the accounts that can send and receive money.
func (b *bank) Open() []*account { return b.Accounts.Where(func(a *account) bool { return !a.Closed }) }

func (b *bank) overview(kit.Request) kit.Reply {
	all := b.Transactions.Newest(func(*transaction) bool { return true })
	return kit.Page("overview", "Overview", all[:6])
}

func (b *bank) showAccount(r kit.Request, a *account) kit.Reply {
	found := b.Transactions.Newest(func(t *transaction) bool {
		return t.Account == a.ID && r.MatchesSearch(t.Party, t.Memo, t.Amount.Plain())
	})
	return kit.Page("account", a.Name, map[string]any{"Account": a, "Page": kit.Paginate(r, found, 8), "Statements": statements})
}

func (b *bank) statement(r kit.Request, a *account) kit.Reply {
	id := r.PathValue("month")
	if !slices.ContainsFunc(statements, func(m month) bool { return m.ID == id }) {
		return kit.NotFound()
	}
	rows := [][]string{{"date", "party", "memo", "amount"}}
	for _, t := range b.Transactions.All() {
		if t.Account == a.ID && strings.HasPrefix(t.Date.ISO(), id) {
			rows = append(rows, []string{t.Date.ISO(), t.Party, t.Memo, t.Amount.Plain()})
		}
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a builder never fails to write
	return kit.Download(kit.File{Name: a.ID + "-" + id + ".csv", Content: text.String()})
}

func closeAccount(_ kit.Request, a *account) kit.Reply {
	a.Closed, a.Balance = true, 0
	return kit.Done("/", a.Name+" is closed. A check for its balance is in the mail.")
}

func showTransaction(_ kit.Request, t *transaction) kit.Reply {
	return kit.Page("transaction", t.Party, t)
}

func dispute(r kit.Request, t *transaction) kit.Reply {
	reason, ok := r.Choice("reason", disputeReasons)
	switch {
	case t.Amount > 0 || t.Dispute != "":
		return kit.Reject("Only a charge can be disputed, and only once.")
	case !ok:
		return kit.Reject("Choose a reason for the dispute.")
	}
	t.Dispute = reason
	return kit.Done("/transactions/"+t.ID, "Your dispute is filed. We will answer within ten days.")
}

// post records a transaction of today and moves the balance with it.
func (b *bank) post(a *account, party, memo string, amount kit.Money) {
	id := b.Transactions.NextID()
	b.Transactions.Put(id, &transaction{ID: id, Account: a.ID, Party: party, Memo: memo, Amount: amount})
	a.Balance += amount
}
