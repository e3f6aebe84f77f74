package stats

import (
	"encoding/json"
	"math"
	"os"
	"testing"
)

// The vectors come from SciPy and statsmodels, to ten significant digits.
func TestAgreesWithReferenceVectors(t *testing.T) {
	type vector struct {
		Successes, Trials, K, Losses, Wins int
		A, B                               [2]int
		Confidence, Low, High, P, Value    float64
	}
	var file struct {
		Wilson   []vector
		Newcombe []vector `json:"newcombe_unpaired_95"`
		McNemar  []vector `json:"mcnemar_exact_one_sided"`
		Fisher   []vector `json:"fisher_one_sided_a_greater"`
		PassK    []vector `json:"pass_power_k"`
		Holm     []struct{ P, Adjusted []float64 }
	}
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	if min(len(file.Wilson), len(file.Newcombe), len(file.McNemar), len(file.Fisher), len(file.PassK), len(file.Holm)) == 0 {
		t.Fatal("a group of vectors is missing")
	}
	check := func(name string, input any, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) <= 1e-8*math.Abs(want)+1e-15) {
			t.Errorf("%s %+v = %.12g, want %.12g", name, input, got, want)
		}
	}
	for _, v := range file.Wilson {
		got := Wilson(v.Successes, v.Trials, v.Confidence)
		check("Wilson low", v, got.Low, v.Low)
		check("Wilson high", v, got.High, v.High)
	}
	for _, v := range file.Newcombe {
		got := Newcombe(float64(v.A[0])/float64(v.A[1]), v.A[1], float64(v.B[0])/float64(v.B[1]), v.B[1], 0.95)
		check("Newcombe low", v, got.Low, v.Low)
		check("Newcombe high", v, got.High, v.High)
	}
	for _, v := range file.McNemar {
		check("McNemar", v, McNemar(v.Losses, v.Wins), v.P)
	}
	for _, v := range file.Fisher {
		check("Fisher", v, Fisher(v.A[0], v.A[1], v.B[0], v.B[1]), v.P)
	}
	for _, v := range file.PassK {
		check("PassPowerK", v, PassPowerK(v.Successes, v.Trials, v.K), v.Value)
	}
	for _, v := range file.Holm {
		for i, got := range Holm(v.P) {
			check("Holm", v, got, v.Adjusted[i])
		}
	}
}

func TestFisherSumsEitherTail(t *testing.T) {
	// Of the C(8,5) = 56 ways to place five successes, only C(4,1) = 4 leave one
	// in the first arm.
	if got := Fisher(2, 4, 3, 4); math.Abs(got-52.0/56) > 1e-12 {
		t.Errorf("Fisher(2/4, 3/4) = %v, want 52/56", got)
	}
}
