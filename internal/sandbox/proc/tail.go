package proc

import (
	"strings"
	"sync"
)

// Tail keeps the end of a command's output, for an error message. It is safe
// for concurrent use.
type Tail struct {
	// Max is the number of bytes kept.
	Max int

	mu   sync.Mutex
	data []byte
	cut  bool
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.data)+len(p) > t.Max
	t.data = append(t.data, p[max(0, len(p)-t.Max):]...)
	t.data = t.data[max(0, len(t.data)-t.Max):]
	return len(p), nil
}

// String is what was kept, as valid UTF-8 with no space around it.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.data), ""))
	if t.cut {
		// The first word may be half of a secret that nothing else gives away. For the
		// rest of a known one, redaction looks after the mark.
		text = "[cut]\n" + strings.TrimSpace(text[strings.IndexAny(text, " \t\r\n")+1:])
	}
	return text
}
