// Package permit decides which tasks a repair takes on, and which commands each
// role may run. It runs nothing. It prevents accidents and makes intent visible;
// the boundary is the sandbox, since a test runs whatever the code says.
package permit

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

// The decisions.
const (
	Allow    = "allow"
	Approval = "approval"
	Block    = "block"
)

// Ruling is what the policy says of a command.
type Ruling struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	// ID names the exact words, whatever their spacing and whichever role asks.
	ID string `json:"id"`
}

func allow(reason string) Ruling { return Ruling{Decision: Allow, Reason: reason} }
func ask(reason string) Ruling   { return Ruling{Decision: Approval, Reason: reason} }
func block(reason string) Ruling { return Ruling{Decision: Block, Reason: reason} }

// stricter returns the first of the rulings that permit least.
func stricter(a, b Ruling) Ruling {
	order := []string{Allow, Approval, Block}
	if slices.Index(order, b.Decision) > slices.Index(order, a.Decision) {
		return b
	}
	return a
}

// Command judges a shell command that a role wants to run in the copy's top folder.
func Command(role strategy.Role, text string) Ruling {
	r, normalized := judgeLine(text)
	if r.Decision == Approval && role.ReadOnly() {
		r = block("the " + string(role) + " may only read and test, and " + r.Reason)
	}
	r.ID = "cmd-" + chain.Sum("forge/repair/command/1", []byte(normalized))[:16]
	return r
}

func judgeLine(text string) (r Ruling, normalized string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || strings.ContainsAny(text, "\x00\r") {
		return block("it is not a valid shell command"), text
	}
	if len(file.Stmts) == 0 {
		return block("the command is empty"), text
	}
	var args, sources []string
	s := file.Stmts[0]
	plain := func() bool { return !s.Background && !s.Negated && !s.Coprocess && len(s.Redirs) == 0 }
	if timed, ok := s.Cmd.(*syntax.TimeClause); ok && plain() && timed.Stmt != nil {
		s, args, sources = timed.Stmt, []string{"time"}, []string{"time"}
	}
	call, simple := s.Cmd.(*syntax.CallExpr)
	if len(file.Stmts) > 1 || !simple || !plain() {
		return block("compound shell syntax: give one plain command, without pipes, lists or redirections"), text
	}
	source := func(n syntax.Node) { sources = append(sources, text[n.Pos().Offset():n.End().Offset()]) }
	for _, a := range call.Assigns {
		value, plain := literal(a.Value)
		if !plain || a.Array != nil || a.Index != nil || a.Append {
			return block(expands), text
		}
		source(a)
		args = append(args, a.Name.Value+"="+value)
	}
	for _, w := range call.Args {
		value, plain := literal(w)
		if !plain {
			return block(expands), text
		}
		source(w)
		args = append(args, value)
	}
	if len(args) > maxWords {
		return block("it has too many words to be judged"), text
	}
	return judge(args), strings.Join(sources, " ")
}

const maxWords = 200

const expands = "the shell would expand it into something else, so its words cannot be judged"

var (
	// A pattern that starts with a dot can match "..", and braces can spell anything.
	expanding     = regexp.MustCompile(`(^|/)\.[^/]*[*?\[]|\{.*(,|\.\.).*\}`)
	escaped       = regexp.MustCompile(`(?s)\\(.)`)
	escapedInside = regexp.MustCompile("\\\\([\"$`\\\\])")
)

// literal returns a word as the program gets it, if that is known beforehand.
func literal(w *syntax.Word) (value string, plain bool) {
	if w == nil {
		return "", true
	}
	special := false
	for _, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			special = special || strings.ContainsAny(p.Value, "*?[{")
			value += escaped.ReplaceAllString(p.Value, "$1")
		case *syntax.SglQuoted:
			if p.Dollar {
				return "", false
			}
			value += p.Value
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok || p.Dollar {
					return "", false
				}
				value += escapedInside.ReplaceAllString(lit.Value, "$1")
			}
		default:
			return "", false
		}
	}
	return value, !special || !expanding.MatchString(value)
}

var (
	assignment = regexp.MustCompile(`^([A-Za-z_]\w*)=`)
	hijacking  = regexp.MustCompile(`^(LD_|DYLD_|GIT_)|^(PATH|ENV|BASH_ENV|IFS|SHELL|PAGER|EDITOR|NODE_OPTIONS|PYTHONSTARTUP|PERL5OPT|RUBYOPT)$`)
	harmless   = words("CI NO_COLOR LANG LC_ALL TZ DEBUG NODE_ENV PYTHONPATH PYTHONDONTWRITEBYTECODE PYTHONHASHSEED CGO_ENABLED RUST_BACKTRACE")
	versioned  = regexp.MustCompile(`^(python|pip|perl|ruby|php)[\d.]+$|^(mkfs)\..*`)
	installed  = regexp.MustCompile(`(^|/)(\.?venv/bin|node_modules/\.bin)/$`)
	aliases    = map[string]string{"py.test": "pytest", "nodejs": "node", "gawk": "awk", "mawk": "awk", "gsed": "sed", "gmake": "make"}
)

func judge(args []string) Ruling {
	if len(args) == 0 {
		return block("it names no program")
	}
	if m := assignment.FindStringSubmatch(args[0]); m != nil {
		switch rest := stricter(judge(args[1:]), paths(args[:1])); {
		case hijacking.MatchString(m[1]):
			return block(m[1] + " makes a program run something else")
		case harmless[m[1]]:
			return rest
		default:
			return stricter(rest, ask("it sets the unknown variable "+m[1]))
		}
	}
	dir, name := path.Split(args[0])
	name = versioned.ReplaceAllString(name, "$1$2")
	r := program(cmp.Or(aliases[name], name), args[1:])
	switch {
	case r.Decision == Block, slices.Contains([]string{"", "/bin/", "/usr/bin/", "/usr/local/bin/"}, dir):
		return r
	case installed.MatchString(dir), dir == "./" && (name == "gradlew" || name == "mvnw"):
		return stricter(r, paths(args[:1]))
	}
	// A file of the copy is not the program whose name it has.
	return script(args)
}

var (
	attached = regexp.MustCompile(`^-[A-Za-z]+`)
	address  = regexp.MustCompile(`^(git\+)?https?://`)
)

func paths(args []string) Ruling {
	for _, arg := range args {
		if address.MatchString(arg) && !strings.Contains(arg, "/..") {
			continue
		}
		for _, p := range strings.FieldsFunc(attached.ReplaceAllString(arg, ""), func(c rune) bool { return strings.ContainsRune("=:,@", c) }) {
			if !filepath.IsLocal(p) || p[0] == '~' {
				return block("the path " + p + " leaves the copy")
			}
			if !isFlag(arg) && slices.ContainsFunc(strings.Split(p, "/"), snapshot.SecretName) {
				return block(p + " is a usual place for secrets")
			}
		}
	}
	return allow("")
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
