package calls

import (
	"sort"
	"strings"
)

const (
	// shortestCopy is the length below which a text is cheaper than a reference to it.
	shortestCopy = 64
	// longestBody bounds what a few references can be made to expand to.
	longestBody = 256 << 20
)

// Piece is a stretch of a stored body: a text, or a copy from an earlier body.
// A conversation repeats its history in every request, and so stores it once.
type Piece struct {
	Text string `json:"text,omitempty"`
	// Body counts the trial's bodies from 1: the first request, its reply, and so on.
	Body  int `json:"body,omitempty"`
	At    int `json:"at,omitempty"`
	Bytes int `json:"bytes,omitempty"`
}

func (p Piece) size() int { return len(p.Text) + p.Bytes }

// packer turns a trial's bodies into pieces, one after another.
type packer struct {
	bodies []string
	// places has where each segment was last seen.
	places map[string]Piece
}

// segmentEnd returns where the first segment of a text ends: after a line, be it
// inside a JSON string, or after a JSON object.
func segmentEnd(text string) int {
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '}' || text[i] == 'n' && i > 0 && text[i-1] == '\\' {
			return i + 1
		}
	}
	return len(text)
}

func (p *packer) pack(body string) (pieces []Piece) {
	written := 0
	for at := 0; at < len(body); {
		length := segmentEnd(body[at:])
		place, seen := p.places[body[at:at+length]]
		if seen {
			length = sharedSegments(body[at:], p.bodies[place.Body-1][place.At:])
		}
		if seen && length >= shortestCopy {
			if written < at {
				pieces = append(pieces, Piece{Text: strings.Clone(body[written:at])})
			}
			place.Bytes = length
			pieces, written = append(pieces, place), at+length
		}
		at += length
	}
	if written < len(body) {
		pieces = append(pieces, Piece{Text: strings.Clone(body[written:])})
	}
	p.remember(body)
	return pieces
}

// sharedSegments returns the length of the whole segments that both texts begin with.
func sharedSegments(text, earlier string) (length int) {
	for length < len(text) {
		segment := text[length : length+segmentEnd(text[length:])]
		if !strings.HasPrefix(earlier[length:], segment) {
			break
		}
		length += len(segment)
	}
	return length
}

func (p *packer) remember(body string) {
	if p.places == nil {
		p.places = map[string]Piece{}
	}
	p.bodies = append(p.bodies, body)
	for at := 0; at < len(body); {
		segment := body[at : at+segmentEnd(body[at:])]
		// Within a body the first place counts, from which a repeated history matches longest.
		if p.places[segment].Body != len(p.bodies) {
			p.places[segment] = Piece{Body: len(p.bodies), At: at}
		}
		at += len(segment)
	}
}

// pieces returns those of the body with this number.
func (l Log) pieces(body int) []Piece {
	call := l.Calls[(body-1)/2]
	if body%2 == 1 {
		return call.RequestPieces
	}
	return call.ReplyPieces
}

func (l Log) size(body int) (size int) {
	for _, p := range l.pieces(body) {
		size += p.size()
	}
	return size
}

// holds reports whether a body can be put together from those before it.
func (l Log) holds(body int) bool {
	sizes := map[int]int{}
	for _, p := range l.pieces(body) {
		if p == (Piece{Text: p.Text}) {
			continue
		}
		if p.Text != "" || p.Body < 1 || p.Body >= body || p.At < 0 || p.Bytes < 1 {
			return false
		}
		if sizes[p.Body] == 0 {
			sizes[p.Body] = l.size(p.Body)
		}
		if p.Bytes > sizes[p.Body]-p.At {
			return false
		}
	}
	return l.size(body) <= longestBody
}

// unpacker puts bodies together.
type unpacker struct {
	Log
	// ends has, for each body that was needed, where each of its pieces ends.
	ends map[int][]int
}

func (l Log) body(n int) string {
	var out strings.Builder
	unpacker{l, map[int][]int{}}.write(&out, n, 0, longestBody)
	return out.String()
}

func (u unpacker) write(out *strings.Builder, body, start, end int) {
	pieces := u.pieces(body)
	if u.ends[body] == nil {
		size := 0
		for _, p := range pieces {
			size += p.size()
			u.ends[body] = append(u.ends[body], size)
		}
	}
	ends := u.ends[body]
	for i := sort.SearchInts(ends, start+1); i < len(pieces) && start < end; i++ {
		p := pieces[i]
		begins := ends[i] - p.size()
		from, to := start-begins, min(end, ends[i])-begins
		if p.Body == 0 {
			out.WriteString(p.Text[from:to])
		} else {
			u.write(out, p.Body, p.At+from, p.At+to)
		}
		start = ends[i]
	}
}
