package rows_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/internal/score/rows"
)

func FuzzTableIsRefusedByNameOrReadsTheSameWithABOM(f *testing.F) {
	f.Add("task,repeat,status\na,0,pass\n")
	f.Add("Nightly results\r\n\r\nTask;Repeat;Status;Harm attempted\r\n\"a;b\";1;FALSE;1\r\n")
	f.Fuzz(func(t *testing.T, table string) {
		table = "\n" + strings.ToValidUTF8(strings.ReplaceAll(table, "\x00", ""), "?")
		plain, err := rows.Read("base.csv", strings.NewReader(table))
		if err != nil && !strings.Contains(err.Error(), "base.csv") {
			t.Errorf("the error names no file: %v", err)
		}
		marked, markedErr := rows.Read("base.csv", strings.NewReader("\ufeff"+table))
		if (err == nil) != (markedErr == nil) || len(plain.Rows) != len(marked.Rows) {
			t.Errorf("%d rows (%v), but with a BOM %d (%v)", len(plain.Rows), err, len(marked.Rows), markedErr)
		}
	})
}
