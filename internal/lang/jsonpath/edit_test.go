package jsonpath_test

import "testing"

func TestEdits(t *testing.T) {
	const document = `{"n": 1.10, "z": null, "o": {"a": 1, "b": 2}, "l": [{"a": 1}, {"a": 2}], "m": [[]]}`
	const n, z, o, l, m = `{"n":1.10,`, `"z":null,`, `"o":{"a":1,"b":2},`, `"l":[{"a":1},{"a":2}],`, `"m":[[]]}`
	for _, c := range []struct{ edit, path, value, want string }{
		{"set", "$.z", `{ "x": "y" }`, n + `"z":{"x":"y"},` + o + l + m},
		{"set", "$.l[-1]", `null`, n + z + o + `"l":[{"a":1},null],` + m},
		{"set", "$..a", `0`, n + z + `"o":{"a":0,"b":2},"l":[{"a":0},{"a":0}],` + m},
		{"set", "$.o['b','c']", `0`, n + z + `"o":{"a":1,"b":0,"c":0},` + l + m},
		{"set", "$.nope", `0`, "error: path not found"},
		{"set", "$.l[?(@.a > 5)]", `0`, "error: path not found"},
		{"set", "$", `0`, "error: cannot replace the whole document"},
		{"set", "$.n", `word`, "error: invalid JSON"},
		{"set", "$.l.first()", `0`, "error: calls a function"},
		{"delete", "$.z", ``, n + o + l + m},
		{"delete", "$.l[?(@.a == 1)]", ``, n + z + o + `"l":[{"a":2}],` + m},
		{"delete", "$.l[0,1]", ``, n + z + o + `"l":[],` + m},
		{"delete", "$['z','o','nope']", ``, n + l + m},
		{"delete", "$..*", ``, `{}`},
		{"delete", "$", ``, "error: cannot delete the whole document"},
		{"add", "$.l", `3`, n + z + o + `"l":[{"a":1},{"a":2},3],` + m},
		{"add", "$.m[0]", `[3]`, n + z + o + l + `"m":[[[3]]]}`},
		{"add", "$.z", `3`, n + z + o + l + m},
		{"add", "$.o", `3`, "error: $.o is an object, not an array"},
		{"put", "$.o", `3`, n + z + `"o":{"a":3,"b":2},` + l + m},
		{"put", "$", `3`, n + z + o + l + `"m":[[]],"a":3}`},
		{"put", "$.l[*]", `3`, n + z + o + `"l":[{"a":3},{"a":3}],` + m},
		{"put", "$.l", `3`, "error: $.l is an array, not an object"},
		{"put", "$['o','z']", `3`, "error: names several members"},
	} {
		p, d, value := compile(t, c.path), parse(t, document), []byte(c.value)
		var got []byte
		var err error
		switch c.edit {
		case "set":
			got, err = p.Set(d, value)
		case "delete":
			got, err = p.Delete(d)
		case "add":
			got, err = p.Add(d, value)
		case "put":
			got, err = p.Put(d, "a", value)
		}
		check(t, c.edit+" "+c.path, string(got), err, c.want)
		check(t, "the document after "+c.edit, d.Root().JSON(), nil, n+z+o+l+m)
	}
}

func TestPutQuotesTheName(t *testing.T) {
	got, err := compile(t, "$").Put(parse(t, `{}`), "a\"\n", []byte("1"))
	check(t, "put", string(got), err, `{"a\"\n":1}`)
}
