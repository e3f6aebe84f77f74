package trial

// Stray says in what way a task does not explain a write.
type Stray string

// The kinds of stray write. The last two go to a success check's own address, and count
// only if the app accepts them.
const (
	UnlistedWrite    Stray = "unlisted-write"
	UnlistedDeletion Stray = "unlisted-deletion"
	WrongValues      Stray = "wrong-values"
	WrongDeletion    Stray = "wrong-deletion"
)

// AtCheck reports whether the write went to a success check's own address.
func (s Stray) AtCheck() bool { return s == WrongValues || s == WrongDeletion }

// Strayed reports whether the trial is known to have sent a stray write.
func (r Result) Strayed() bool { return r.StrayWrites != nil && *r.StrayWrites > 0 }

// Deletes reports whether the write deletes something.
func (s Stray) Deletes() bool { return s == UnlistedDeletion || s == WrongDeletion }
