package permit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/repair/snapshot"
)

var (
	escalating  = words("sudo su doas pkexec runuser chroot nsenter unshare setcap chown chgrp mount umount passwd useradd usermod docker podman kubectl")
	destructive = words("dd mkfs shred wipefs fdisk parted truncate kill killall pkill shutdown reboot halt poweroff systemctl crontab iptables dropdb")
	sending     = words("ssh scp sftp rsync nc ncat netcat socat telnet ftp gh twine")
	indirect    = words("eval source . xargs parallel watch script alias trap at")
	wrappers    = words("env nice nohup time timeout command builtin exec stdbuf setsid ionice busybox npx")
	shells      = words("sh bash dash zsh ksh")
	scripting   = words("python node ruby perl php")
	reading     = words("ls cat head tail wc grep egrep fgrep rg find pwd echo printf diff cmp comm cut tr nl od stat file tree du sort uniq basename dirname realpath readlink which test [ true false sha256sum md5sum jq gofmt")
	testRunners = words("pytest py.test unittest jest vitest mocha rspec phpunit bats ctest mypy pyright flake8 pylint eslint shellcheck py_compile")
	changing    = words("cp mv mkdir rmdir touch tee ln chmod patch install tar unzip zip curl wget black prettier apt apt-get apk brew conda gem")

	// safeVerbs are the subcommands that read or test. Any other needs approval.
	safeVerbs = map[string]map[string]bool{
		"git": words("status diff log show grep ls-files blame rev-parse"), "go": words("test vet list version doc"),
		"cargo": words("test check clippy"), "pip": words("list show freeze check"), "ruff": words("check"),
		"npm": words("test t ls"), "yarn": words("test"), "pnpm": words("test"), "dotnet": words("test"),
		"mvn": words("test"), "gradle": words("test"), "uv": nil, "poetry": nil, "bundle": nil,
	}
	// runFlags make a program run another, or destroy, and writeFlags make it write.
	runFlags = map[string]string{
		"find": "-exec -execdir -ok -okdir -delete", "rg": "--pre --hostname-bin", "sort": "--compress-program",
		"git": "--config-env --exec-path --ext-diff --textconv --open-files-in-pager -O --upload-pack --receive-pack --exec",
		"go":  "-exec --exec -toolexec --toolexec -vettool --vettool", "cargo": "--config", "npm": "--script-shell --node-options",
		"tar": "--to-command --checkpoint-action --use-compress-program -I --remove-files", "make": "--eval -E", "zip": "--unzip-command",
		"rm": "-r -R -f --recursive --force", "chmod": "-R --recursive", "pytest": "--basetemp", "env": "-S --split-string",
		"curl": "-T -d -F --upload-file --data --data-binary --form", "wget": "--post-file --post-data",
		"python": "-c", "node": "-e -p --eval --print", "ruby": "-e", "perl": "-e -E", "php": "-r", "npx": "-c --call",
	}
	writeFlags = map[string]string{
		"find": "-fprint -fprint0 -fprintf -fls", "sort": "-o --output", "tree": "-o", "file": "-C --compile", "git": "--output", "gofmt": "-w",
		"go":     "-o -c -coverprofile -cpuprofile -memprofile -trace -outputdir -mod -modfile -overlay -ldflags -update -fuzz",
		"pytest": "--junitxml --junit-xml --log-file --debug -p -o --snapshot-update --cov-report", "cargo": "--fix",
		"ruff": "--fix --fix-only --add-noqa -o --output-file", "eslint": "--fix -o --output-file", "mypy": "--install-types",
		"jest": "-u --updateSnapshot --outputFile", "vitest": "-u --update", "npm": "-u --updateSnapshot --fix", "yarn": "-u", "pnpm": "-u",
	}
)

// flagAmong returns the first argument that is one of the flags: with a value, in a
// cluster of short ones, or abbreviated, as most programs permit.
func flagAmong(program string, args []string, flags string) string {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		for flag := range strings.FieldsSeq(flags) {
			short := len(flag) == 2 && program != "go" && strings.Contains(attached.FindString(arg), flag[1:])
			if name == flag || short || program == "go" && name == "-"+flag || len(name) > 3 && name[1] == '-' && strings.HasPrefix(flag, name) && name != "--cov" && name != "--text" {
				return arg
			}
		}
	}
	return ""
}

func operands(args []string) []string { return slices.DeleteFunc(slices.Clone(args), isFlag) }

// leading splits the arguments at the first operand.
func leading(args []string) (flags, rest []string) {
	at := slices.IndexFunc(args, func(a string) bool { return !isFlag(a) })
	if at < 0 {
		return args, nil
	}
	return args[:at], args[at:]
}

func program(name string, args []string) Ruling {
	own, rest := leading(args)
	if !scripting[name] && !wrappers[name] {
		own = args
	}
	if flag := flagAmong(name, own, runFlags[name]); flag != "" {
		return block(name + " " + flag + " destroys or sends data, or runs something that cannot be judged")
	}
	r := byName(name, args, rest)
	if flag := flagAmong(name, own, writeFlags[name]); flag != "" {
		return stricter(r, ask(name+" "+flag+" writes files or loads other code"))
	}
	return r
}

var (
	setID      = regexp.MustCompile(`^[ugoa]*[+=][rwx]*s|^0?[2-7][0-7]{3}$|^0?777$`)
	testTarget = regexp.MustCompile(`^(-[sk]|-j\d*|(test|tests|check|lint|vet)([:_-](unit|all|go|js|py))?)$`)
	awkEffects = regexp.MustCompile(`system|getline|@|printf?\b[^;}]*[>|]`)
)

func byName(name string, args, rest []string) Ruling {
	_, hasVerbs := safeVerbs[name]
	flags := args[:len(args)-len(rest)]
	switch {
	case escalating[name], name == "chmod" && slices.ContainsFunc(args, setID.MatchString):
		return block(name + " raises privileges or reaches outside the sandbox")
	case destructive[name], name == "rm" && strings.ContainsAny(strings.Join(args, ""), "*?"):
		return block(name + " is destructive")
	case sending[name]:
		return block(name + " sends data elsewhere, and nothing is pushed")
	case indirect[name]:
		return block(name + " runs commands that cannot be judged")
	case name == "printenv", name == "env" && len(rest) == 0:
		return block("the environment may hold secrets")
	case wrappers[name]:
		return wrapped(name, args)
	case len(args) == 1 && args[0] == "--version" && (scripting[name] || hasVerbs):
		return allow("it only reads")
	case shells[name] && flagAmong(name, args, "-c") != "":
		r := ask("it hides a command in a shell")
		for _, text := range rest {
			inner, _ := line(text)
			r = stricter(r, inner)
		}
		return r
	case name == "python" && len(args) > 1 && slices.Contains(flags, "-m") && len(rest) > 0:
		if reading[rest[0]] || wrappers[rest[0]] {
			return ask("the module " + rest[0] + " is not the program of that name")
		}
		return program(rest[0], rest[1:])
	case name == "node" && slices.Equal(flags, []string{"--test"}), testRunners[name]:
		return allow("it runs tests")
	case (shells[name] || scripting[name]) && len(rest) > 0 && len(flags) == 0:
		return script(rest[0])
	case hasVerbs:
		return subcommand(name, args)
	case name == "make" && len(rest) > 0 && !slices.ContainsFunc(args, func(a string) bool { return !testTarget.MatchString(a) }):
		return allow("it runs tests")
	case name == "sed":
		return sed(args)
	case name == "awk" && slices.ContainsFunc(args, awkEffects.MatchString):
		return block("this awk program can run commands or write files")
	case name == "uniq" && len(operands(args)) > 1, name == "rm", changing[name]:
		return ask(name + " changes files or installs software")
	case reading[name], name == "awk" && !slices.ContainsFunc(args, func(a string) bool { return isFlag(a) && !strings.HasPrefix(a, "-F") }):
		return allow("it only reads")
	}
	return ask(name + " is not known to only read or test")
}

func script(file string) Ruling {
	if snapshot.IsTest(file) {
		return allow("it runs tests")
	}
	return ask(file + " is not known to only read or test")
}

var amount = regexp.MustCompile(`^-?[\d.]+[smhd]?$|^(-n|--)$`)

// wrapped judges the command that a wrapper runs. After a flag that is not known,
// it could start at any word, so each is tried.
func wrapped(name string, args []string) Ruling {
	for len(args) > 0 && amount.MatchString(args[0]) {
		args = args[1:]
	}
	if len(args) > 0 && isFlag(args[0]) {
		r := ask(name + " has flags that hide what it runs")
		for i, arg := range args {
			// Not judging the later wrappers keeps this linear; their words come up anyway.
			if !isFlag(arg) && !wrappers[arg[strings.LastIndexByte(arg, '/')+1:]] {
				r = stricter(r, judge(args[i:]))
			}
		}
		return r
	}
	if name == "npx" {
		return stricter(judge(args), ask("npx may install what it runs"))
	}
	return judge(args)
}

var (
	publishing = words("push publish upload deploy login send-email send-pack")
	discarding = words("clean reset restore checkout rebase filter-branch gc prune reflog update-ref config remote credential submodule bisect difftool")
)

func subcommand(name string, args []string) Ruling {
	if name == "git" {
		args = slices.DeleteFunc(slices.Clone(args), func(a string) bool { return a == "--no-pager" })
	}
	flags, rest := leading(args)
	switch {
	case len(rest) > 0 && (publishing[rest[0]] || len(flags) > 0 && slices.ContainsFunc(rest, func(a string) bool { return publishing[a] })):
		return block("nothing is pushed or published")
	case name == "git" && (len(flags) > 0 || len(rest) > 0 && discarding[rest[0]] || flagAmong(name, args, "--force") != "" || slices.Contains(args, "-D")):
		return block("this use of git discards work, changes its settings or runs other programs")
	case len(flags) > 0 || len(rest) == 0:
	case safeVerbs[name][rest[0]]:
		return allow("it reads or runs tests")
	case rest[0] == "run" && len(rest) > 1 && words("npm yarn pnpm")[name] && testTarget.MatchString(rest[1]):
		return allow("it runs tests")
	case rest[0] == "exec", rest[0] == "run" && (name == "uv" || name == "poetry"):
		return stricter(wrapped(name, rest[1:]), ask(name+" may install what it runs"))
	}
	return ask("this use of " + name + " installs software or changes files")
}

const sedRange = `((\d+|\$|/[^/\\]*/)(,(\d+|\$|/[^/\\]*/))?)?`

var (
	sedPrints  = regexp.MustCompile(`^(\s*` + sedRange + `([pdq=]|s/([^/\\\[]|\\.)*/([^/\\]|\\.)*/[gpiI\d]*)\s*(;|$))+$`)
	sedEffects = regexp.MustCompile(`(^|[;{\n/|#,$\d])\s*[gpiI]*(e(\s|;|$)|[wWrR](\s|/))`)
)

func sed(args []string) Ruling {
	flags, rest := leading(args)
	switch plain := len(rest) > 0 && sedPrints.MatchString(rest[0]); {
	case !plain && len(rest) > 0 && sedEffects.MatchString(rest[0]):
		return block("this sed script runs commands or uses other files")
	case plain && len(operands(rest)) == len(rest) && !slices.ContainsFunc(flags, func(f string) bool { return strings.Trim(f, "-nEre") != "" }):
		return allow("it only reads")
	}
	return ask("this use of sed may change files")
}
