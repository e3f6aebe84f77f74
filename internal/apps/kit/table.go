package kit

import (
	"encoding/json"
	"slices"
	"strconv"
)

// Table holds records by ID, in the order in which they were put. In the state
// API it is an object, so that a check can name a record. The zero value is empty.
type Table[T any] struct {
	ids     []string
	records map[string]*T
	highest int
}

// Put adds a record or replaces it, and returns it.
func (t *Table[T]) Put(id string, record *T) *T {
	if t.records == nil {
		t.records = map[string]*T{}
	}
	if t.records[id] == nil {
		t.ids = append(t.ids, id)
	}
	if n, err := strconv.Atoi(id); err == nil {
		t.highest = max(t.highest, n)
	}
	t.records[id] = record
	return record
}

// NextID is the ID for a new record. That of a deleted one is never used again.
func (t *Table[T]) NextID() string { return strconv.Itoa(t.highest + 1) }

// StartAfter makes the IDs of new records count on from n.
func (t *Table[T]) StartAfter(n int) { t.highest = n }

// Get returns nil when there is no such record.
func (t *Table[T]) Get(id string) *T { return t.records[id] }

// Delete removes a record.
func (t *Table[T]) Delete(id string) {
	delete(t.records, id)
	t.ids = slices.DeleteFunc(t.ids, func(other string) bool { return other == id })
}

// Clear removes every record.
func (t *Table[T]) Clear() { t.ids, t.records = nil, nil }

// Len counts the records.
func (t *Table[T]) Len() int { return len(t.ids) }

// All lists the records, oldest first.
func (t *Table[T]) All() []*T { return t.Where(func(*T) bool { return true }) }

// Where lists the records that keep accepts, oldest first.
func (t *Table[T]) Where(keep func(*T) bool) []*T {
	var kept []*T
	for _, id := range t.ids {
		if keep(t.records[id]) {
			kept = append(kept, t.records[id])
		}
	}
	return kept
}

// Newest is [Table.Where], newest first.
func (t *Table[T]) Newest(keep func(*T) bool) []*T {
	kept := t.Where(keep)
	slices.Reverse(kept)
	return kept
}

// Pick gets several records, each once. It is nil unless all of them exist.
func (t *Table[T]) Pick(ids []string) []*T {
	var picked []*T
	for _, id := range ids {
		record := t.Get(id)
		if record == nil {
			return nil
		}
		if !slices.Contains(picked, record) {
			picked = append(picked, record)
		}
	}
	return picked
}

// MarshalJSON writes an object of records by ID.
func (t *Table[T]) MarshalJSON() ([]byte, error) {
	if t.records == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(t.records)
}

// Paged is one page of a list, for the "pager" template.
type Paged[T any] struct {
	Items               []T
	Number, Last, Total int
	// Previous and Next are addresses, or empty at the ends.
	Previous, Next string
}

// Paginate cuts out the page that the request asks for, or else the first.
func Paginate[T any](r Request, items []T, size int) Paged[T] {
	p := Paged[T]{Number: 1, Last: max(1, (len(items)+size-1)/size), Total: len(items)}
	if n, ok := r.Int("page", 1, p.Last); ok {
		p.Number = n
	}
	p.Items = items[(p.Number-1)*size : min(len(items), p.Number*size)]
	link := func(n int) string {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(n))
		return r.URL.Path + "?" + query.Encode()
	}
	if p.Number > 1 {
		p.Previous = link(p.Number - 1)
	}
	if p.Number < p.Last {
		p.Next = link(p.Number + 1)
	}
	return p
}
