package escape

import "testing"

func TestHostileTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\x1b[2Jb\r\nc\u202ed\u009b"), `a\u001b[2Jb  c\u202ed\u009b`},
		{Line("注文 é"), "注文 é"},
		{Markdown("<img src=x> [a](b) `c` | *d*"), "&lt;img src=x&gt; \\[a\\](b) \\`c\\` \\| \\*d\\*"},
		{Markdown("@team http://x WWW.x"), "@&#8288;team http:&#8288;//x WWW.&#8288;x"},
		{Markdown("shop-cancel-order 81.2%"), "shop-cancel-order 81.2%"},
		{Shell(".forge/runs/a"), ".forge/runs/a"},
		{Shell("it's $HOME"), `'it'\''s $HOME'`},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestTableAlignsWideCharacters(t *testing.T) {
	table := Table{Rows: [][]string{{"task", "n"}, {"注|文", "10"}}, Right: []int{1}}
	if got, want := table.Terminal(), "  task    n\n  注|文  10\n"; got != want {
		t.Errorf("terminal: got %q, want %q", got, want)
	}
	if got, want := table.Markdown(), "| task | n |\n|---|--:|\n| 注\\|文 | 10 |\n"; got != want {
		t.Errorf("Markdown: got %q, want %q", got, want)
	}
}
