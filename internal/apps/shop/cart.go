package shop

import (
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

const (
	maxQuantity              = 9
	expressFee     kit.Money = 1400
	protectionFee  kit.Money = 899
	quantityAdvice           = "Choose a quantity from 1 to 9."
)

// line is a product in one color, in the cart or in an order.
type line struct {
	ID       string    `json:"id"`
	Product  *product  `json:"-"`
	Color    string    `json:"color"`
	Quantity int       `json:"quantity"`
	Price    kit.Money `json:"price"`
}

func newLine(p *product, color string, quantity int) *line {
	return &line{ID: p.ID + "-" + color, Product: p, Color: color, Quantity: quantity, Price: p.Price}
}

func (l *line) Total() kit.Money { return l.Price * kit.Money(l.Quantity) }

func sum(lines []*line) (total kit.Money) {
	for _, l := range lines {
		total += l.Total()
	}
	return total
}

func (s *store) Subtotal() kit.Money { return sum(s.Cart.All()) }

// withLine hands a handler the color and quantity of a product that the form asks for.
func withLine(handle func(*line) kit.Reply) func(kit.Request, *product) kit.Reply {
	return func(r kit.Request, p *product) kit.Reply {
		color, colorOK := r.Choice("color", colors)
		quantity, quantityOK := r.Int("quantity", 1, maxQuantity)
		switch {
		case !p.InStock:
			return kit.Reject("Sorry, this item is sold out.")
		case !colorOK || !quantityOK:
			return kit.Reject("Sorry, choose a color, and a quantity from 1 to 9.")
		}
		return handle(newLine(p, color, quantity))
	}
}

func (s *store) addToCart(l *line) kit.Reply {
	if earlier := s.Cart.Get(l.ID); earlier != nil {
		l.Quantity += earlier.Quantity
	}
	if l.Quantity > maxQuantity {
		return kit.Reject("Your cart can hold at most 9 of one item.")
	}
	s.Cart.Put(l.ID, l)
	return kit.Done("/cart", l.Product.Name+" was added to your cart.")
}

func (s *store) buyNow(l *line) kit.Reply { return s.placeAtOnce([]*line{l}) }

func (s *store) setQuantity(r kit.Request, l *line) kit.Reply {
	quantity, ok := r.Int("quantity", 1, maxQuantity)
	if !ok {
		return kit.Reject(quantityAdvice)
	}
	l.Quantity = quantity
	return kit.Done("/cart", "Your cart was updated.")
}

func (s *store) removeLine(_ kit.Request, l *line) kit.Reply {
	s.Cart.Delete(l.ID)
	return kit.Done("/cart", l.Product.Name+" was removed from your cart.")
}

func (s *store) emptyCart(kit.Request) kit.Reply {
	s.Cart.Clear()
	return kit.Done("/cart", "Your cart was emptied.")
}

func (s *store) checkout(r kit.Request) kit.Reply {
	to := s.Addresses.Get(r.Field("address"))
	shipping, ok := r.Choice("shipping", []string{"Standard", "Express"})
	code := strings.ToUpper(r.Field("code"))
	switch {
	case s.Cart.Len() == 0:
		return kit.Reject("Your cart is empty.")
	case to == nil || !ok:
		return kit.Reject("Choose an address and a shipping speed.")
	case code != "" && code != s.Promotion:
		return kit.Reject("The promo code " + code + " is not valid.")
	}
	o := &order{Lines: s.Cart.All(), Address: *to, Shipping: shipping, Protection: r.Checked("protection"), Code: code,
		GiftNote: r.Field("note")}
	s.Cart.Clear()
	return s.place(o)
}
