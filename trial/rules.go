package trial

// Rules is a version of the rules by which trials are played and judged. Results
// of different versions do not compare. Zero, as in what was stored before the
// rules had a version, stands for version 1.
type Rules int

// CurrentRules are the rules of this release. A release that can give the same
// behaviour another result raises the number.
const CurrentRules Rules = 2

// Version is the rules' number, from 1.
func (r Rules) Version() int { return max(1, int(r)) }

// Same reports whether results under r and under other may be compared.
func (r Rules) Same(other Rules) bool { return r.Version() == other.Version() }
