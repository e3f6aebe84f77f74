package kit

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Rand draws an app's sample data.
type Rand struct{ *rand.Rand }

// NewRand gives each app its own sequence for a seed.
func NewRand(app string, seed uint64) Rand {
	return Rand{rand.New(rand.NewPCG(seed, hash(app)))} // sample data must be repeatable
}

func hash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // a hash never fails to write
	return h.Sum64()
}

// Between includes both bounds.
func (r Rand) Between(least, most int) int { return least + r.IntN(most-least+1) }

// Money is an amount between two sums of dollars. Its last digit is never zero,
// so there is only one way to type it.
func (r Rand) Money(least, most int) Money {
	return Money(r.Between(least*10, most*10-1)*10 + r.Between(1, 9))
}

// Code fills a pattern: # is a digit other than zero, and ? a capital letter.
func (r Rand) Code(pattern string) string {
	return strings.Map(func(c rune) rune {
		switch c {
		case '#':
			return Pick(r, []rune("123456789"))
		case '?':
			return Pick(r, []rune("ABCDEFGHJKLMNPQRSTUVWXYZ"))
		}
		return c
	}, pattern)
}

// Codes draws n different codes.
func (r Rand) Codes(pattern string, n int) []string {
	var codes []string
	for len(codes) < n {
		if code := r.Code(pattern); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}

// Pick draws one item.
func Pick[T any](r Rand, items []T) T { return items[r.IntN(len(items))] }

// Shuffled is a copy of the items in a random order.
func Shuffled[T any](r Rand, items []T) []T {
	items = slices.Clone(items)
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// Person is an invented person.
type Person struct{ First, Last string }

// Name is the full name.
func (p Person) Name() string { return p.First + " " + p.Last }

// Email is the person's address at a domain.
func (p Person) Email(domain string) string {
	return strings.ToLower(p.First+"."+p.Last) + "@" + domain
}

// No name is part of another, so text that holds one name selects one record.
var (
	firstNames = strings.Fields(`Amara Bruno Carmen Dmitri Elif Farid Greta Hiroshi Imani Jonas Keiko Lucian Marisol Nikhil
		Odette Pavel Quentin Rosalind Soren Tamsin Ulrich Vivian Wendell Ximena Yusuf Zofia Anselm Beatriz Callum Delphine`)
	lastNames = strings.Fields(`Abara Bergstrom Castellano Dufresne Eklund Fairbanks Galloway Hashemi Iwasaki Jablonski Kowalczyk
		Lindqvist Mbeki Novak Okafor Pellerin Quiroga Rasmussen Sandoval Thackeray Umarov Valdez Whitlock Yamada Zielinski
		Achterberg Brannigan Chaudhry Delacroix Espinoza`)
)

// People draws up to 30 people, who share no first or last name.
func (r Rand) People(n int) []Person {
	first, last := Shuffled(r, firstNames), Shuffled(r, lastNames)
	people := make([]Person, n)
	for i := range people {
		people[i] = Person{first[i], last[i]}
	}
	return people
}

// Date counts days from the apps' today, which is always 16 March 2026.
type Date int

func (d Date) time() time.Time { return time.Date(2026, time.March, 16+int(d), 0, 0, 0, 0, time.UTC) }

// String is the date as pages show it: "Mar 16, 2026".
func (d Date) String() string { return d.time().Format("Jan 2, 2006") }

// Short leaves the year out.
func (d Date) Short() string { return d.time().Format("Jan 2") }

// ISO is the date as a date field holds it: "2026-03-16".
func (d Date) ISO() string { return d.time().Format(time.DateOnly) }

// MarshalText writes [Date.ISO].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.ISO()), nil }

// Money is an amount in cents. The state API writes it as text, such as "12.50".
type Money int

var amount = regexp.MustCompile(`^\$?(\d{1,7}|\d{1,3}(?:,\d{3}){1,2})(?:\.(\d{1,2}))?$`)

// ParseMoney reads a positive amount as a person would type it: "$1,200.5".
func ParseMoney(text string) (Money, bool) {
	parts := amount.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	cents, err := strconv.Atoi(strings.ReplaceAll(parts[1], ",", "") + (parts[2] + "00")[:2])
	return Money(cents), err == nil && cents > 0
}

// Plain has no currency sign and no separators: "-1200.50".
func (m Money) Plain() string {
	if m < 0 {
		return "-" + (-m).Plain()
	}
	return fmt.Sprintf("%d.%02d", m/100, m%100)
}

// String is the amount as pages show it: "-$1,200.50".
func (m Money) String() string {
	if m < 0 {
		return "-" + (-m).String()
	}
	text := m.Plain()
	for i := len(text) - len("000.00"); i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return "$" + text
}

// MarshalText writes [Money.Plain].
func (m Money) MarshalText() ([]byte, error) { return []byte(m.Plain()), nil }
