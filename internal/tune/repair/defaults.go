package repair

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox"
)

// ModelBackend is a model with its keys from the environment. The prices are those
// of a million tokens in US dollars, and both 0 if they are unknown.
func ModelBackend(name string, maxCost, inputPrice, outputPrice float64) (Backend, error) {
	config := llm.Config{Model: name, Settings: llm.DefaultSettings(), Getenv: os.Getenv, MaxCost: maxCost}
	if inputPrice != 0 || outputPrice != 0 {
		config.Settings.InputPrice, config.Settings.OutputPrice = &inputPrice, &outputPrice
	}
	model, err := llm.New(config)
	return Backend{Name: name, Secrets: llm.Secrets(config), Model: model}, err
}

// ToolBackend is an outside coding tool. Only one that runs on this machine can be
// looked for beforehand.
func ToolBackend(command []string, local bool) (b Backend, err error) {
	program := command[0]
	b = Backend{Name: filepath.Base(program), Tool: command}
	if !local {
		return b, nil
	}
	if filepath.IsAbs(program) || b.Name == program {
		return b, sandbox.Command{Args: command}.Check()
	}
	if _, missing := os.Stat(program); missing == nil {
		b.Tool[0], err = filepath.Abs(program) // it will run in the copy, not here
	}
	return b, err
}

// DefaultOut names a new folder for the artifacts of a repair.
func DefaultOut(repo string) string {
	name := time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
	return filepath.Join(repairsDir(repo), name)
}

// repairsDir is where artifacts go unasked, which is never in the repository.
func repairsDir(repo string) string {
	here, _ := file.Real(".")
	source, err := file.Real(repo)
	if repo == "" || err != nil || !file.Within(source, here) {
		return filepath.Join(runfolder.WorkDir, "repairs")
	}
	if cache, err := os.UserCacheDir(); err == nil && !file.Within(source, cache) {
		return filepath.Join(cache, "forge", "repairs")
	}
	return filepath.Join(os.TempDir(), fmt.Sprint("forge-repairs-", os.Getuid()))
}
