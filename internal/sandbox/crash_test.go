package sandbox

import (
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/redact"
)

func TestACrashIsReportedByItsError(t *testing.T) {
	const python = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    main()\n    ^^^^^^\n"
	for want, output := range map[string]string{
		"TypeError: x is not a function": "/a.js:1\nx()\n^\n\nTypeError: x is not a function\n    at Object.<anonymous> (/a.js:1:1)\n\nNode.js v20.20.2",
		"page.click: Timeout 30000ms exceeded. …": "node:internal/process/promises:391\n    triggerUncaughtException(err, true);\n    ^\n\n" +
			"page.click: Timeout 30000ms exceeded.\nCall log:\n  - waiting for locator\n\n    at /a.js:4:12 {\n  name: 'TimeoutError'\n}\n\nNode.js v20.20.2",
		"gave up":                        "/a.js:1\nthrow 'gave up'\n^\ngave up\n\nNode.js v20.20.2\nnpm error code 1",
		"page.goto: net::ERR_FAILED":     "starting\n\npage.goto: net::ERR_FAILED\n    at main (/a.js:2:1) {\n  name: 'Error'\n}",
		"Error [ERR_X]: no such package": "\x1b[31mError [ERR_X]: no such package\x1b[0m\n    at resolve (node:internal)\n",
		"KeyError: 'goal'": python + "ValueError: first\n\nDuring handling of the above exception, another exception occurred:\n\n" +
			python + "KeyError: 'goal'\n\nException ignored in: <function>\n" + python + "RuntimeError: Event loop is closed",
		"errors.Stuck: no button …": python + "errors.Stuck: no button\nCall log:\n  - waiting\nstep 1, printed late",
		"OSError: inner": "  + Exception Group Traceback (most recent call last):\n  |   File \"a.py\"\n  | ExceptionGroup: errors (1 sub-exception)\n" +
			"  +-+------ 1 ------\n    | Traceback (most recent call last):\n    |   File \"a.py\"\n    | OSError: inner\n    +------",
		"SyntaxError: invalid syntax": "  File \"a.py\", line 1\n    x = = 1\n        ^\nSyntaxError: invalid syntax",
		"panic: no page":              "panic: no page\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:4 +0x25\nexit status 2",
		`Exception in thread "main" java.lang.IllegalStateException: no page`: "Exception in thread \"main\" " +
			"java.lang.IllegalStateException: no page\n\tat A.main(A.java:3)\nCaused by: java.io.IOException\n\t... 1 more",
		"no page": "thread 'main' panicked at src/main.rs:2:5:\nno page\n",
		"run.sh: line 3: pyhton: command not found": "run.sh: line 3: pyhton: command not found\nmake: *** [run] Error 127",
		"a.Error: not created from no renderer":     python + "a.Error: not created\nfrom no renderer",
		"the key is missing":                        "starting\nthe key is missing\n\n",
		"":                                          "\nNode.js v20.20.2",
	} {
		if got := causeOfCrash(output); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheCauseOfACrashLeavesNoPieceOfASecret(t *testing.T) {
	for _, secret := range []string{"open sesame please", "first\nsecond", "sk-" + strings.Repeat("a1", 20)} {
		var secrets redact.Set
		secrets.Named(map[string]string{"KEY": secret})
		for padding := 350; padding < 400; padding++ {
			cause := secrets.Text(causeOfCrash("Error: " + strings.Repeat("x", padding) + " " + secret + " was refused"))
			if !strings.HasPrefix(cause, "Error: ") || strings.Contains(cause, secret[:4]) {
				t.Fatalf("got %q", cause)
			}
		}
	}
}
