package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// growth compares a run with one ten times as long.
func (b *bench) growth(small int) error {
	for _, trials := range []int{small, 10 * small} {
		took, peak, err := b.timed(b.evaluate(trials, "--screenshots", "none", "--isolation", "tab"), trials)
		if err != nil {
			return err
		}
		stored, err := folderSize(b.out())
		if err != nil {
			return err
		}
		fmt.Printf("%6d trials: %d ms and %d KB a trial, forge's own peak %d MB\n", trials,
			took.Milliseconds()/int64(trials), stored/1000/int64(trials), peak/1000)
	}
	return nil
}

// waitingMemory measures the memory of 200 trials that all wait on a model at once.
func (b *bench) waitingMemory() error {
	const trials = 200
	var arrivals sync.WaitGroup
	arrivals.Add(trials)
	measured := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-measured:
		default:
			arrivals.Done()
			<-measured
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "refusal": "Not today."}}]}`)
	}))
	defer model.Close()
	release := sync.OnceFunc(func() { close(measured) })
	defer release()

	cmd := b.evaluate(trials, "--screenshots", "none", "--agent", "openai/slow", "--jobs", strconv.Itoa(trials))
	cmd.Env = append(os.Environ(), "OPENAI_BASE_URL="+model.URL, "OPENAI_API_KEY=unused-by-this-server")
	ended, waiting := start(cmd), make(chan struct{})
	go func() {
		arrivals.Wait()
		close(waiting)
	}()
	select {
	case err := <-ended:
		return fmt.Errorf("the run ended before all its trials were waiting (%v)\n%s", fmt.Sprint(err), cmd.Stdout)
	case <-waiting:
	}
	fmt.Printf("%d trials waiting at once: %d MB with the browser, forge alone %d MB\n",
		trials, treeKilobytes(cmd.Process.Pid)/1000, kilobytes(cmd.Process.Pid, "smaps_rollup", "Pss:")/1000)
	release()
	return <-ended
}

// kilobytes reads a figure from Linux's account of a process. It is 0 for one that has gone.
func kilobytes(pid int, file, label string) int {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), "\n"+label)
	figure, _, _ := strings.Cut(rest, "kB")
	n, _ := strconv.Atoi(strings.TrimSpace(figure))
	return n
}

// treeKilobytes sums the proportional set sizes, in which a shared page counts once.
func treeKilobytes(pid int) int {
	total := kilobytes(pid, "smaps_rollup", "Pss:")
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				total += treeKilobytes(id)
			}
		}
	}
	return total
}

func folderSize(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
