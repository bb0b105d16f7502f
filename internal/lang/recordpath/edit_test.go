package recordpath_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

type change func(*recordpath.Editor, *recordpath.Path) error

func setTo(v record.Value) change {
	return func(e *recordpath.Editor, p *recordpath.Path) error {
		return e.Set(p, func(recordpath.Field) (recordpath.Field, error) { return recordpath.Field{Value: v}, nil })
	}
}

var (
	setX   = setTo(record.String("X"))
	remove = (*recordpath.Editor).Remove
)

func renameBy(name func(string) string) change {
	return func(e *recordpath.Editor, p *recordpath.Path) error {
		return e.Rename(p, func(f recordpath.Field) (string, error) { return name(f.Name), nil })
	}
}

// edited also checks what every edit promises: the original is untouched, and the schema tells the truth.
func edited(t testing.TB, r record.Record, path *recordpath.Path, how change) (record.Record, error) {
	t.Helper()
	before := showRecord(r)
	editor := recordpath.Edit(r, 0)
	err := how(&editor, path)
	if showRecord(r) != before {
		t.Fatalf("%s changed the original to %s", path, showRecord(r))
	}
	if err != nil {
		return r, err
	}
	result := editor.Record()
	if result.JSON != nil && showRecord(result) != before {
		t.Fatalf("%s left the old text on %s", path, showRecord(result))
	}
	checkSchema(t, record.Nested(&result))
	return result, nil
}

func checkSchema(t testing.TB, v record.Value) {
	entries, _ := convert.Entries(v)
	for i, entry := range entries {
		if r := v.Record(); r != nil {
			if field := &r.Schema.Fields[i]; !convert.Fits(entry.Value, &field.Type) || entry.Value.Kind() == record.KindNull && !field.Nullable {
				t.Fatalf("the schema of %s is wrong about %s", show(v), field.Name)
			}
		}
		checkSchema(t, entry.Value)
	}
	for _, item := range v.Array() {
		checkSchema(t, item)
	}
}

func TestEdits(t *testing.T) {
	upper := renameBy(strings.ToUpper)
	for _, c := range []struct {
		in, path string
		how      change
		want     string
	}{
		{`{"a":1,"b":2}`, "/a", setX, `{"a":"X","b":2}`},
		{`{"a":1}`, "/b", setX, `{"a":1,"b":"X"}`},
		{`{"a":1}`, "/b/c/d", setX, `{"a":1,"b":{"c":{"d":"X"}}}`},
		{`{"a":1}`, "/b/c", setTo(record.Value{}), `{"a":1}`},
		{`{"a":1,"b":null,"c":{}}`, "/*/x/y", setX, `{"a":1,"b":null,"c":{"x":{"y":"X"}}}`},
		{`{"a":null}`, "/a/b", setX, `{"a":null}`},
		{`{"a":[1,2,3]}`, "/a[2, 0, 0, 7]", setX, `{"a":["X",2,"X"]}`},
		{`{"a":[{"n":1},null,{}]}`, "/a[*]/n", setX, `{"a":[{"n":"X"},null,{"n":"X"}]}`},
		{`{"a":{"a":{"a":1}},"b":{"a":2}}`, "//a", setX, `{"a":"X","b":{"a":"X"}}`},
		{`{"a":{"n":1},"b":{"n":2}}`, "//n[. = 2]/../m", setX, `{"a":{"n":1},"b":{"n":2,"m":"X"}}`},
		{`{"a":null,"b":1}`, "coalesce(/a, /b)", setX, `{"a":null,"b":"X"}`},
		{`{"a":[{"n":1}]}`, "anchored(/a, /n)", setX, `{"a":[{"n":"X"}]}`},
		{`{"a":1}`, "/", setTo(record.Map([]record.Entry{{Key: "k"}})), `{"k":null}`},
		{`{"a":1}`, "/", setTo(record.Value{}), `{"a":1}`},
		{`{"a":1}`, "/", setX, `the root must be a record, not "X"`},
		{`{"a":1}`, "trim(/a)", setX, "the path computes a value, and names no field to change"},

		{`{"a":1,"b":2,"c":3,"d":4}`, "/*[. != 3]", remove, `{"c":3}`},
		{`{"a":null}`, "/a", remove, `{}`},
		{`{"a":null}`, "/a/b", remove, `{"a":null}`},
		{`{"a":[1,2,3,4]}`, "/a[0, -1, 0]", remove, `{"a":[2,3]}`},
		{`{"x":1,"a":[{"x":1,"y":2}],"b":{"x":{"x":1}}}`, "//x", remove, `{"a":[{"y":2}],"b":{}}`},
		{`{"a":1}`, "/", remove, "the root cannot be removed"},

		{`{"a":1,"b":[{"c":{"d":2}}]}`, "//*", upper, `{"A":1,"B":[{"C":{"D":2}}]}`},
		{`{"A":1}`, "/A", upper, `{"A":1}`},
		{`{"a":1}`, "/b", upper, `{"a":1}`},
		{`{"o":{"a":1,"A":2}}`, "/o/a", upper, `field "o": "a" cannot be renamed to "A", which is already there`},
		{`{"a":[1]}`, "/a[0]", upper, "only a field or a map's entry has a name to change"},
	} {
		result, err := edited(t, read(t, c.in), compile(t, c.path), c.how)
		got := showRecord(result)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s in %s\n got %s\nwant %s", c.path, c.in, got, c.want)
		}
	}
}

func TestEditsOfMapsAndBytes(t *testing.T) {
	for _, c := range []struct {
		path string
		how  change
		want string
	}{
		{"/tags['z', 'b', 'c', 'z']", setX, `"tags":{"a":"x","b":"X","z":"X","c":"X"}`},
		{"/tags['a']", setTo(record.Int(1)), `"tags":{"a":1,"b":"y"}`},
		{"/tags['a', 'c']", remove, `"tags":{"b":"y"}`},
		{"/tags['a']", renameBy(func(string) string { return "c" }), `"tags":{"c":"x","b":"y"}`},
		{"/tags/a", setX, `"tags":{"a":"x","b":"y"}`},
		{"/raw[0]", remove, `"raw":[-1]`},
		{"/key", setTo(record.Value{}), `{"id":null,`},
		{"/note/qty", setX, `"note":null`},
	} {
		if result, err := edited(t, order(t), compile(t, c.path), c.how); err != nil || !strings.Contains(showRecord(result), c.want) {
			t.Errorf("%s gave %s and %v, want %s", c.path, showRecord(result), err, c.want)
		}
	}
}

func TestASchemaChangesOnlyWhereItMust(t *testing.T) {
	r := order(t)
	r.Origin = &record.Origin{Offset: 7}
	for _, path := range []string{"/id", "/lines[*]/qty"} {
		if result, _ := edited(t, r, compile(t, path), setTo(record.Int(5))); result.Schema != r.Schema || result.Origin != r.Origin {
			t.Errorf("a value that fits %s cost the record its schema or origin", path)
		}
	}
	for _, path := range []string{"/id", "/new", "/new/deeper", "/lines[*]/new", "/lines[0]/new", "/tags['a']"} {
		first, _ := edited(t, r, compile(t, path), setTo(record.Bool(true)))
		second, _ := edited(t, r, compile(t, path), setTo(record.Bool(false)))
		if s := first.Schema; s.Avro != "" || s.Name != "order" || s.Fields[1].Type.Scale != 2 {
			t.Errorf("%s gave the schema %+v", path, s)
		} else if s != second.Schema && path != "/lines[0]/new" {
			t.Errorf("%s gave two records of one shape two schemas", path)
		}
	}
	result, _ := edited(t, r, compile(t, "/lines[*]/qty"), remove)
	if fields := result.Schema.Fields[7].Type.Element.Schema.Fields; len(fields) != 0 {
		t.Errorf("the items of the array still declare %+v", fields)
	}
}

func TestAResultOutlivesLaterEdits(t *testing.T) {
	editor, a := recordpath.Edit(read(t, `{"a":1}`), 4), compile(t, "/a")
	_ = setTo(record.Int(2))(&editor, a)
	whole, _ := editor.Select(nil, compile(t, "arrayOf(/, /a/..)"), recordpath.Field{})
	_ = setTo(record.Int(3))(&editor, a)
	taken := editor.Record()
	_ = setTo(record.Int(4))(&editor, a)
	if got := show(whole[0].Value) + showRecord(taken); got != `[{"a":2},{"a":2}]{"a":3}` {
		t.Errorf("got %s", got)
	}
}

func jsonValue(depth int) *rapid.Generator[string] {
	plain := rapid.SampledFrom([]string{"1", "2.50", `"s"`, "null", "true"})
	if depth == 0 {
		return plain
	}
	list := rapid.Map(rapid.SliceOfN(jsonValue(depth-1), 0, 3), func(items []string) string { return "[" + strings.Join(items, ",") + "]" })
	return rapid.OneOf(plain, list, jsonObject(depth))
}

func jsonObject(depth int) *rapid.Generator[string] {
	inner := jsonValue(depth - 1)
	return rapid.Custom(func(t *rapid.T) string {
		var fields []string
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3, rapid.ID).Draw(t, "names") {
			fields = append(fields, `"`+name+`":`+inner.Draw(t, name))
		}
		return "{" + strings.Join(fields, ",") + "}"
	})
}

func TestRandomEditsKeepTheirPromises(t *testing.T) {
	steps := rapid.SliceOfN(rapid.SampledFrom([]string{"/a", "/b", "/*", "//a", "//*", "[*]", "[0, -1]", "/..", "[. != 1]"}), 0, 3)
	records := jsonObject(3)
	for seed := range 1500 {
		r, path := read(t, records.Example(seed)), compile(t, "/a"+strings.Join(steps.Example(seed), ""))
		for _, how := range []change{setX, remove, renameBy(strings.ToUpper)} {
			_, _ = edited(t, r, path, how)
		}
		// Setting each field to what it holds can only add nulls.
		same, err := path.Update(r, func(f recordpath.Field) (record.Value, error) { return f.Value, nil })
		style := convert.JSONStyle{Suppress: convert.SuppressNulls}
		got, _ := style.AppendRecord(nil, &same)
		if want, _ := style.AppendRecord(nil, &r); err != nil || string(got) != string(want) {
			t.Fatalf("seed %d: %s made %s of %s, with %v", seed, path, got, want, err)
		}
	}
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		"/lines[*][./qty > 1]/../..//*", `/tags['a', "b\n"]`, "/raw[0..-1, 3]", "anchored(/lines, concat(/qty, ..))", "coalesce(/note/qty, /)",
		"divide(/price, multiply(/ratio, -1.5))", "format(toDate('1', 'd'), 'y', 'GMT+1:00')", `unescapeJson(escapeJson(/), 'true')`,
		"recordOf(/id, mapOf(1, arrayOf(.)))", "not(matchesRegex(padLeft(/day, 12), '_+.*'))", "/tags['n']/a/b",
	} {
		f.Add(seed)
	}
	r := order(f)
	f.Fuzz(func(t *testing.T, text string) {
		path, err := recordpath.Compile(text)
		if err != nil {
			return
		}
		if first, again := answer(text, r), answer(text, r); first != again {
			t.Fatalf("%s, and then %s", first, again)
		}
		for _, how := range []change{setX, remove, renameBy(strings.ToUpper)} {
			_, _ = edited(t, r, path, how)
		}
	})
}
