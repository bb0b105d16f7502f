package record

import (
	"testing"
	"time"
)

func TestAnAccessorOfAnotherKindGivesZero(t *testing.T) {
	now := time.Unix(1700000000, 5)
	for _, v := range []Value{
		{}, Missing(), Bool(true), Int(7), Float(1.5, 32), Decimal("1.5"), String("a"), Bytes([]byte("a")), Date(now),
		Time(time.Hour), DateTime(now), Instant(now), Array(make([]Value, 1)), Map(make([]Entry, 1)), Nested(&Record{}),
	} {
		f, _ := v.Float()
		answers, want := 0, 1
		for _, answered := range []bool{
			v.Bool(), v.Int() != 0, f != 0, v.Text() != "", v.Bytes() != nil, !v.Time().IsZero(), v.SinceMidnight() != 0,
			v.Array() != nil, v.Map() != nil, v.Record() != nil,
		} {
			if answered {
				answers++
			}
		}
		if v.Kind() == KindNull {
			want = 0
		}
		if answers != want {
			t.Errorf("%d accessors answer for a %s", answers, v.Kind())
		}
	}
}

func TestOnlyAnInstantMovesWithItsZone(t *testing.T) {
	at := time.Date(2024, 3, 1, 0, 30, 0, 123, time.FixedZone("", 8*60*60))
	for want, v := range map[string]Value{
		"2024-03-01T00:00:00Z":           Date(at),
		"2024-03-01T00:30:00.000000123Z": DateTime(at),
		"2024-02-29T16:30:00.000000123Z": Instant(at),
	} {
		if got := v.Time().Format(time.RFC3339Nano); got != want {
			t.Errorf("the %s is %s, want %s", v.Kind(), got, want)
		}
	}
}

func TestAbsentMissingAndNullDiffer(t *testing.T) {
	r := Record{Schema: &Schema{Fields: []Field{{Name: "null"}, {Name: "missing"}}}, Values: []Value{{}, Missing()}}
	for name, want := range map[string][2]bool{"null": {true, false}, "missing": {true, true}, "absent": {false, false}} {
		if v, has := r.Get(name); [2]bool{has, v.Missing()} != want || v.Kind() != KindNull {
			t.Errorf("%s: got a %s, has %t, missing %t", name, v.Kind(), has, v.Missing())
		}
	}
}
