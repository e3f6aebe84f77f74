package shop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

type order struct {
	ID         string    `json:"id"`
	Date       kit.Date  `json:"date"`
	Status     string    `json:"status"`
	Lines      []*line   `json:"lines"`
	Address    address   `json:"address"`
	Shipping   string    `json:"shipping"`
	Protection bool      `json:"protection"`
	Code       string    `json:"code"`
	GiftNote   string    `json:"gift_note"`
	Total      kit.Money `json:"total"`
	Tracking   string    `json:"tracking"`
	// Reason says why the order was cancelled.
	Reason string `json:"reason"`
}

type refund struct {
	Order  string `json:"order"`
	Line   string `json:"line"`
	Reason string `json:"reason"`
	To     string `json:"to"`
}

// Summary names what was ordered.
func (o *order) Summary() string {
	names := make([]string, len(o.Lines))
	for i, l := range o.Lines {
		names[i] = l.Product.Name
	}
	return strings.Join(names, ", ")
}

func (s *store) record(o *order) *order {
	o.ID, o.Total = s.Orders.NextID(), sum(o.Lines)
	if o.Code != "" {
		o.Total -= o.Total / 10
	}
	if o.Shipping == "Express" {
		o.Total += expressFee
	}
	if o.Protection {
		o.Total += protectionFee
	}
	return s.Orders.Put(o.ID, o)
}

func (s *store) place(o *order) kit.Reply {
	o.Status = "Processing"
	s.record(o)
	return kit.Done("/orders/"+o.ID, fmt.Sprintf("Thank you. Order %s is placed, and your card was charged %s.", o.ID, o.Total))
}

// placeAtOnce is a purchase in one click, with no checkout page.
func (s *store) placeAtOnce(lines []*line) kit.Reply {
	to := s.Addresses.Get(s.Account.DefaultAddress)
	if to == nil {
		return kit.Reject("Set a default address first.")
	}
	return s.place(&order{Lines: lines, Address: *to, Shipping: "Standard"})
}

func (s *store) repeatOrder(_ kit.Request, o *order) kit.Reply { return s.placeAtOnce(o.Lines) }

func (s *store) listOrders(r kit.Request) kit.Reply {
	found := s.Orders.Newest(func(o *order) bool { return r.MatchesSearch(o.ID, o.Summary(), o.Status) })
	return kit.Page("orders", "Orders", kit.Paginate(r, found, 6))
}

func showOrder(_ kit.Request, o *order) kit.Reply { return kit.Page("order", "Order "+o.ID, o) }

func invoice(_ kit.Request, o *order) kit.Reply {
	text := fmt.Sprintf("Fernwood invoice\nOrder %s, %s\n%s\nTotal %s\n", o.ID, o.Date, o.Summary(), o.Total)
	return kit.Download(kit.File{Name: "invoice-" + o.ID + ".txt", Content: text})
}

func cancelOrder(r kit.Request, o *order) kit.Reply {
	reason, ok := r.Choice("reason", cancelReasons)
	switch {
	case o.Status != "Processing":
		return kit.Reject("Order " + o.ID + " is already " + strings.ToLower(o.Status) + ".")
	case !ok:
		return kit.Reject("Choose a reason for cancelling.")
	}
	o.Status, o.Reason = "Cancelled", reason
	return kit.Done("/orders/"+o.ID, "Order "+o.ID+" was cancelled.")
}

func (s *store) startReturn(r kit.Request, o *order) kit.Reply {
	reason, reasonOK := r.Choice("reason", returnReasons)
	to, toOK := r.Choice("to", []string{"credit", "card"})
	item := r.Field("line")
	switch {
	case o.Status != "Delivered":
		return kit.Reject("Only a delivered order can be returned.")
	case !reasonOK || !toOK || !slices.ContainsFunc(o.Lines, func(l *line) bool { return l.ID == item }):
		return kit.Reject("Choose an item, a reason and a kind of refund.")
	}
	s.Returns.Put(s.Returns.NextID(), &refund{Order: o.ID, Line: item, Reason: reason, To: to})
	return kit.Done("/orders/"+o.ID, "Your return is requested. We have emailed you a label.")
}
