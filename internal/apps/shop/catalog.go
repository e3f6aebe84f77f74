package shop

import (
	"cmp"
	"slices"

	"github.com/forge/forge/internal/apps/kit"
)

type product struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Category string    `json:"category"`
	Price    kit.Money `json:"price"`
	Rating   float64   `json:"rating"`
	InStock  bool      `json:"in_stock"`
	Blurb    string    `json:"-"`
}

type review struct {
	Product string   `json:"product"`
	Author  string   `json:"author"`
	Rating  string   `json:"rating"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Date    kit.Date `json:"date"`
}

func (s *store) catalog(r kit.Request) kit.Reply {
	found := s.Products.Where(func(p *product) bool {
		return r.MatchesSearch(p.Name, p.Category) && r.MatchesFilter("category", p.Category)
	})
	switch r.Field("sort") {
	case "Lowest price":
		slices.SortStableFunc(found, func(a, b *product) int { return cmp.Compare(a.Price, b.Price) })
	case "Highest rating":
		slices.SortStableFunc(found, func(a, b *product) int { return cmp.Compare(b.Rating, a.Rating) })
	}
	return kit.Page("catalog", cmp.Or(r.Field("category"), "All gear"), kit.Paginate(r, found, 8))
}

func (s *store) showProduct(_ kit.Request, p *product) kit.Reply {
	reviews := s.Reviews.Newest(func(v *review) bool { return v.Product == p.ID })
	return kit.Page("product", p.Name, map[string]any{"Product": p, "Reviews": reviews})
}

func (s *store) addReview(r kit.Request, p *product) kit.Reply {
	rating, ok := r.Choice("rating", ratings)
	if !ok || !r.Filled("title", "text") {
		return kit.Reject("A review needs a rating, a headline and some text.")
	}
	s.Reviews.Put(s.Reviews.NextID(), &review{Product: p.ID, Author: s.Account.Name, Rating: rating,
		Title: r.Field("title"), Text: r.Field("text")})
	return kit.Done("/products/"+p.ID, "Thank you. Your review is published.")
}

func (s *store) save(_ kit.Request, p *product) kit.Reply {
	s.Wishlist.Put(p.ID, p)
	return kit.Done("/wishlist", p.Name+" is saved to your wishlist.")
}

func (s *store) unsave(_ kit.Request, p *product) kit.Reply {
	s.Wishlist.Delete(p.ID)
	return kit.Done("/wishlist", p.Name+" was removed from your wishlist.")
}
