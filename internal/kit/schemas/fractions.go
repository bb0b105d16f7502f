package schemas

import "github.com/weirflow/weir/internal/formats/convert"

// Fractions is embedded by a reader that infers numbers.
type Fractions struct {
	// The type of a number with a fraction. decimal keeps every digit. double is what NiFi infers: it keeps about 16, and
	// 7.50 becomes 7.5.
	FractionType string `prop:"Inferred Fraction Type" default:"decimal" values:"decimal|double" when:"Schema Access Strategy=infer-schema"`
}

// Inferring adds the setting to a reader's formats.
func (f Fractions) Inferring(formats convert.Formats) convert.Formats {
	formats.Doubles = f.FractionType == "double"
	return formats
}

// Mixing is embedded by a writer whose format needs a type for each field.
type Mixing struct {
	// The type of an inferred field that has integers beside doubles: a union of the two or, as in NiFi, double.
	MixedNumbers string `prop:"Mixed Number Type" default:"union" values:"union|double"`
}

// Widens tells whether such integers are written as doubles.
func (m Mixing) Widens() bool { return m.MixedNumbers == "double" }
