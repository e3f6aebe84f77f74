package kit

import "testing"

func TestParseMoney(t *testing.T) {
	for text, want := range map[string]Money{
		"5": 500, "5.5": 550, "0.07": 7, "$1,200.50": 120050, "1200": 120000,
		"": 0, "0": 0, "-5": 0, "1,20": 0, "1.234": 0, "1e3": 0, "99999999999999999999": 0,
	} {
		if got, ok := ParseMoney(text); got != want || ok != (want > 0) {
			t.Errorf("ParseMoney(%q) = %d, %t; want %d", text, got, ok, want)
		}
	}
}

func TestMoneyIsGroupedInThousands(t *testing.T) {
	for cents, want := range map[Money]string{0: "$0.00", -7: "-$0.07", 99999: "$999.99", 100000: "$1,000.00", -123456789: "-$1,234,567.89"} {
		if got := cents.String(); got != want {
			t.Errorf("%d cents: got %s, want %s", int(cents), got, want)
		}
	}
}
