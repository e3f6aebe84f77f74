package sandbox

import "testing"

func TestPythonIsToldOfTheUsersOwnPackages(t *testing.T) {
	withPackages := folderWith(t, ".local/lib/python3.12/site-packages/playwright/__init__.py")
	for name, c := range map[string]struct{ home, set, want string }{
		"in the home":      {home: withPackages, want: withPackages + "/.local"},
		"moved elsewhere":  {home: withPackages, set: "/opt/python", want: "/opt/python"},
		"with no packages": {home: folderWith(t, ".local/share/notes")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HOME", c.home)
			t.Setenv("PYTHONUSERBASE", c.set)
			p := start(t, Command{Args: shell(`printf %s "$PYTHONUSERBASE"`)})
			if err := p.Wait(); err != nil || p.Output() != c.want {
				t.Errorf("got %q and %v, want %q", p.Output(), err, c.want)
			}
		})
	}
}
