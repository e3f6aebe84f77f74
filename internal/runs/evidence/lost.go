package evidence

import (
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/forge/forge/internal/file/chain"
)

// EventsFile is the name of a trial's chain.
const EventsFile = "events.jsonl"

// lostGenesis starts the chain of every lost attempt. The trial's own chain holds
// its head, and so binds it to the run.
var lostGenesis = chain.Sum("forge/lost-attempt/1")

// lostPrefix starts the names of the files of a trial's nth lost attempt.
func lostPrefix(n int) string { return fmt.Sprintf("lost-%d.", n) }

// Follow makes the judged trial the last of several attempts, of which the lab lost
// the others.
func (t *Trial) Follow(lost []Trial) {
	t.Lost = lost
	for _, attempt := range lost {
		t.Record.Lost = append(t.Record.Lost, attempt.Result.AsLost())
	}
	t.Result.CountLost(t.Record.Lost)
}

// Files returns all that is stored of the trial, by file name, and the head of its
// chain, which starts from genesis.
func (t *Trial) Files(genesis string) (map[string][]byte, chain.Head, error) {
	files := map[string][]byte{}
	var lostHeads []chain.Head
	for i := range t.Lost {
		theirs, head, err := t.Lost[i].Files(lostGenesis)
		if err != nil {
			return nil, chain.Head{}, err
		}
		for name, data := range theirs {
			files[lostPrefix(i+1)+name] = data
		}
		lostHeads = append(lostHeads, head)
	}
	events, head, err := t.encode(genesis, lostHeads)
	files[EventsFile] = events
	maps.Copy(files, t.Screenshots)
	maps.Copy(files, t.Calls.Images)
	return files, head, err
}

// lost reads and checks the next lost attempt, whose chain must end at head.
func (d *decoder) lost(head chain.Head) error {
	prefix := lostPrefix(len(d.Lost) + 1)
	readFile := func(name string) ([]byte, error) { return d.readFile(prefix + name) }
	lines, err := readFile(EventsFile)
	if err != nil {
		return fmt.Errorf("%s is missing", prefix+EventsFile)
	}
	var attempt Trial
	events, err := chain.Read(lines, lostGenesis, head)
	if err == nil {
		attempt, err = Decode(events, readFile)
	}
	if err != nil {
		return fmt.Errorf("in %s, %s", prefix+EventsFile, err.Error())
	}
	d.Lost = append(d.Lost, attempt)
	return nil
}

// checkLost reports lost attempts that were none, or of which the record leaves something out.
func (t *Trial) checkLost() error {
	if len(t.Lost) != len(t.Record.Lost) {
		return errors.New("its record and its evidence have different numbers of lost attempts")
	}
	for i, attempt := range t.Lost {
		if err := attempt.Rederive(); err != nil {
			return fmt.Errorf("lost attempt %d: %w", i+1, err)
		}
		if attempt.Result.Error == nil || !reflect.DeepEqual(attempt.Result.AsLost(), t.Record.Lost[i]) {
			return fmt.Errorf("lost attempt %d is not as its record says", i+1)
		}
	}
	return nil
}
