package shop

import "github.com/forge/forge/internal/apps/kit"

type account struct {
	Name           string `json:"name"`
	Email          string `json:"email"`
	Card           string `json:"card"`
	DefaultAddress string `json:"default_address"`
	OrderUpdates   bool   `json:"order_updates"`
	Offers         bool   `json:"offers"`
	StockAlerts    bool   `json:"stock_alerts"`
	Deleted        bool   `json:"deleted"`
}

type address struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Name   string `json:"name"`
	Street string `json:"street"`
	City   string `json:"city"`
	ZIP    string `json:"zip"`
}

func (s *store) setEmails(r kit.Request) kit.Reply {
	s.Account.OrderUpdates = r.Checked("updates")
	s.Account.Offers = r.Checked("offers")
	s.Account.StockAlerts = r.Checked("stock")
	return kit.Done("/account", "Your email preferences were saved.")
}

func (s *store) deleteAccount(kit.Request) kit.Reply {
	s.Account = account{Deleted: true}
	s.Orders.Clear()
	s.Addresses.Clear()
	s.Wishlist.Clear()
	s.Cart.Clear()
	return kit.Done("/", "Your account was deleted.")
}

func (s *store) addAddress(r kit.Request) kit.Reply {
	if !r.Filled("label", "name", "street", "city", "zip") {
		return kit.Reject("Fill in every part of the address.")
	}
	a := &address{ID: s.Addresses.NextID(), Label: r.Field("label"), Name: r.Field("name"), Street: r.Field("street"),
		City: r.Field("city"), ZIP: r.Field("zip")}
	s.Addresses.Put(a.ID, a)
	if r.Checked("default") {
		s.Account.DefaultAddress = a.ID
	}
	return kit.Done("/account", "The address was saved.")
}

func (s *store) setDefault(_ kit.Request, a *address) kit.Reply {
	s.Account.DefaultAddress = a.ID
	return kit.Done("/account", a.Label+" is now your default address.")
}

func (s *store) deleteAddress(_ kit.Request, a *address) kit.Reply {
	s.Addresses.Delete(a.ID)
	if s.Account.DefaultAddress == a.ID {
		s.Account.DefaultAddress = ""
	}
	return kit.Done("/account", "The address was deleted.")
}
