package json

// indented lays compact JSON out as NiFi does: a line for each member, and the elements of an array side by side.
func indented(compact []byte) ([]byte, error) {
	out := make([]byte, 0, 2*len(compact))
	var open []byte // the containers that the cursor is in
	objects := 0
	part := func() {
		if open[len(open)-1] == '[' {
			out = append(out, ' ')
			return
		}
		out = append(out, '\n')
		for range objects {
			out = append(out, "  "...)
		}
	}
	for c := (cursor{compact}); len(c.rest) > 0; {
		if len(out) > maxFlattenedBytes {
			return nil, errResultTooLarge
		}
		switch next := c.peek(); {
		case c.filled():
			if next == '{' {
				objects++
			}
			out, open = append(out, next), append(open, next)
			part()
		case c.opens():
			out = append(out, next, ' ', c.rest[1])
			c.skip()
		case next == '}' || next == ']':
			if next == '}' {
				objects--
			}
			part()
			out, open = append(out, next), open[:len(open)-1]
		case next == ',':
			out = append(out, next)
			part()
		case next == ':':
			out = append(out, " : "...)
		default:
			out = append(out, c.scalar()...)
			continue
		}
		c.skip()
	}
	return out, nil
}
