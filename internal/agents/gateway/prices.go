package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/forge/forge/internal/text/modelapi"
)

// priceList is the options of a policy that the gateway reads.
type priceList struct {
	// Prices are for any model that is not in ByModel.
	modelapi.Prices
	ByModel map[string]modelapi.Prices `json:"model_prices"`
}

func readPrices(options map[string]any) (priceList, error) {
	var list priceList
	for _, name := range []string{"input_price", "output_price", "cached_input_price", "cache_write_price", "model_prices"} {
		encoded, err := json.Marshal(map[string]any{name: options[name]})
		if err == nil {
			decoder := json.NewDecoder(bytes.NewReader(encoded))
			decoder.DisallowUnknownFields()
			err = decoder.Decode(&list)
		}
		switch {
		case err != nil && name == "model_prices":
			return list, errors.New("the option model_prices must hold the prices by model, as in {gpt-5: {input_price: 1.25, output_price: 10}}")
		case err != nil:
			return list, fmt.Errorf("the option %s must be a number, not %#v", name, options[name])
		}
	}
	for _, model := range slices.Sorted(maps.Keys(list.ByModel)) {
		if err := list.ByModel[model].Check(); err != nil {
			return list, fmt.Errorf("model_prices of %q: %w", model, err)
		}
	}
	return list, list.Check()
}

func (l priceList) any() bool { return l.Known() || len(l.ByModel) > 0 }

func (l priceList) of(model string) modelapi.Prices {
	if prices, listed := l.ByModel[model]; listed {
		return prices
	}
	return l.Prices
}
