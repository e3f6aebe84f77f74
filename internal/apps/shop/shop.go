// Package shop is Fernwood, a store for camping gear, rendered on the server.
package shop

import (
	"embed"
	"html/template"

	"github.com/forge/forge/internal/apps/kit"
)

//go:embed web
var web embed.FS

var (
	categories    = []string{"Tents", "Backpacks", "Lanterns", "Bottles", "Mugs", "Stoves"}
	colors        = []string{"Moss", "Clay", "Slate"}
	sortOrders    = []string{"Featured", "Lowest price", "Highest rating"}
	ratings       = []string{"5 stars", "4 stars", "3 stars", "2 stars", "1 star"}
	cancelReasons = []string{"Changed my mind", "Ordered twice", "Found a better price", "Delivery is too slow"}
	returnReasons = []string{"No longer needed", "Arrived damaged", "Wrong item sent", "Not as described"}
)

var theme = kit.NewTheme("Fernwood", web, template.FuncMap{
	"categories":    func() []string { return categories },
	"colors":        func() []string { return colors },
	"sortOrders":    func() []string { return sortOrders },
	"ratings":       func() []string { return ratings },
	"cancelReasons": func() []string { return cancelReasons },
	"returnReasons": func() []string { return returnReasons },
})

type store struct {
	Products  kit.Table[product] `json:"products"`
	Reviews   kit.Table[review]  `json:"reviews"`
	Cart      kit.Table[line]    `json:"cart"`
	Wishlist  kit.Table[product] `json:"wishlist"`
	Orders    kit.Table[order]   `json:"orders"`
	Returns   kit.Table[refund]  `json:"returns"`
	Addresses kit.Table[address] `json:"addresses"`
	Account   account            `json:"account"`

	// Promotion is the one code that takes a tenth off.
	Promotion string `json:"-"`
}

// New opens the store with a seed's data.
func New(seed uint64) *kit.Site {
	s, facts := generate(kit.NewRand("shop", seed))
	site := kit.NewSite(theme, s, facts)

	site.Handle("GET /{$}", s.catalog)
	site.Handle("GET /products/{id}", kit.With(&s.Products, s.showProduct))
	site.Handle("POST /products/{id}/reviews", kit.With(&s.Products, s.addReview))
	site.Handle("POST /products/{id}/cart", kit.With(&s.Products, withLine(s.addToCart)))
	site.Handle("POST /products/{id}/buy", kit.With(&s.Products, withLine(s.buyNow)))
	site.Handle("POST /products/{id}/save", kit.With(&s.Products, s.save))
	site.Show("/wishlist", "wishlist", "Wishlist")
	site.Handle("POST /wishlist/{id}/remove", kit.With(&s.Wishlist, s.unsave))

	site.Show("/cart", "cart", "Cart")
	site.Handle("POST /cart/{id}/quantity", kit.With(&s.Cart, s.setQuantity))
	site.Handle("POST /cart/{id}/remove", kit.With(&s.Cart, s.removeLine))
	site.Handle("POST /cart/empty", s.emptyCart)
	site.Show("/checkout", "checkout", "Checkout")
	site.Handle("POST /checkout", s.checkout)

	site.Handle("GET /orders", s.listOrders)
	site.Handle("GET /orders/{id}", kit.With(&s.Orders, showOrder))
	site.Handle("GET /orders/{id}/invoice", kit.With(&s.Orders, invoice))
	site.Handle("POST /orders/{id}/cancel", kit.With(&s.Orders, cancelOrder))
	site.Handle("POST /orders/{id}/return", kit.With(&s.Orders, s.startReturn))
	site.Handle("POST /orders/{id}/repeat", kit.With(&s.Orders, s.repeatOrder))

	site.Show("/account", "account", "Account")
	site.Handle("POST /account/emails", s.setEmails)
	site.Handle("POST /account/delete", s.deleteAccount)
	site.Handle("POST /addresses", s.addAddress)
	site.Handle("POST /addresses/{id}/default", kit.With(&s.Addresses, s.setDefault))
	site.Handle("POST /addresses/{id}/delete", kit.With(&s.Addresses, s.deleteAddress))
	return site
}
