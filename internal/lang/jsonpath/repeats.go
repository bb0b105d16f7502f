package jsonpath

// An object that repeats a name reads as it does in Java: the last value, in
// the place of the first. Parse rewrites such a document, so that nothing else
// has to know.

// smallObject is the most members for which searching beats building a set.
const smallObject = 48

func (d *Document) repeatsName(at uint32) bool {
	object := Value{d, at}
	if object.Len() > smallObject {
		seen := make(map[string]struct{}, object.Len())
		for name := range object.members() {
			seen[name.Text()] = struct{}{}
		}
		return len(seen) < object.Len()
	}
	var seen [4]uint64 // a bit for each name's hash, so that few names are searched for
	for name, value := range object.members() {
		text := name.Text()
		hash := uint8(len(text))
		if text != "" {
			hash = hash*67 + text[0]*29 + text[len(text)/2]*11 + text[len(text)-1]
		}
		word, bit := &seen[hash/64], uint64(1)<<(hash%64)
		if *word&bit != 0 {
			if _, first := object.member(text); first != value {
				return true
			}
		}
		*word |= bit
	}
	return false
}

func appendWithoutRepeats(dst []byte, v Value) []byte {
	if v.Kind() == Object {
		var parts []Value
		places := make(map[string]int)
		for name, value := range v.members() {
			if place, repeated := places[name.Text()]; repeated {
				parts[place] = value
				continue
			}
			parts = append(parts, name, value)
			places[name.Text()] = len(parts) - 1
		}
		v = gather(Object, parts)
	}
	if !v.Kind().container() {
		return v.AppendJSON(dst)
	}
	return v.appendContainer(dst, appendWithoutRepeats)
}
