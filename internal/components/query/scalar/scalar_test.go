package scalar

import (
	"bytes"
	"math/big"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

// number is an exact value with what it means.
type number struct {
	value
	exact *big.Rat
}

func ratOf(v value) *big.Rat {
	text, _ := toText(v)
	r, _ := new(big.Rat).SetString(text)
	return r
}

var numbers = rapid.Map(rapid.OneOf(
	rapid.Map(rapid.Int64(), record.Int),
	rapid.Map(rapid.StringMatching(`-?(0|[1-9][09]{0,9})(\.[019]{1,9})?`), record.Decimal),
	rapid.Map(rapid.StringMatching(`-?(0|[1-9][019]{0,25})(\.[019]{1,25})?([eE][-+]?[12]?[0-9])?`), record.Decimal),
), func(v value) number { return number{v, ratOf(v)} })

func TestNumbersOrderAndAddAsFractionsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
			if got, want := bytes.Compare(AppendKey(nil, a.value), AppendKey(nil, b.value)), a.exact.Cmp(b.exact); got != want {
				t.Fatalf("the keys of %s and %s compare as %d", convert.Describe(a.value), convert.Describe(b.value), got)
			}
			for o, want := range map[*operator]*big.Rat{
				&addition:       new(big.Rat).Add(a.exact, b.exact),
				&subtraction:    new(big.Rat).Sub(a.exact, b.exact),
				&multiplication: new(big.Rat).Mul(a.exact, b.exact),
			} {
				if got, err := o.apply([]value{a.value, b.value}); err != nil || ratOf(got).Cmp(want) != 0 {
					t.Fatalf("got %s, %v; want %s", convert.Describe(got), err, want)
				}
			}
		}
	})
}

func TestKeysOfListsDoNotRunTogether(t *testing.T) {
	texts := rapid.SliceOfN(rapid.StringMatching(`[\x00\x01a]{0,2}`), 0, 3)
	key := func(items []string) []byte {
		var values []value
		for _, item := range items {
			values = append(values, record.String(item))
		}
		return AppendKey(nil, record.Array(values))
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := texts.Draw(t, "a"), texts.Draw(t, "b")
		if got, want := bytes.Compare(key(a), key(b)), slices.Compare(a, b); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
