package schemas

import (
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
)

// TimeFormats is how a text format spells dates and times.
type TimeFormats struct {
	// The Java pattern of a date, such as MM/dd/yyyy.
	Date datePattern `prop:"Date Format,optional"`
	// The Java pattern of a time of day, such as HH:mm:ss.
	Time datePattern `prop:"Time Format,optional"`
	// The Java pattern of a date with a time, such as MM/dd/yyyy HH:mm:ss. Where it shows no zone, an instant is in UTC.
	Timestamp datePattern `prop:"Timestamp Format,optional"`
	// The form of a date or time that has no pattern. iso-8601 is text that keeps every digit, and shows whether there
	// is a zone. epoch-millis is NiFi's count of milliseconds since 1970, which drops anything finer. A reader takes
	// both; with iso-8601 it reads a bare number in the unit that its schema gives.
	Encoding string `prop:"Time Encoding" default:"iso-8601" values:"iso-8601|epoch-millis"`
}

// Formats returns the compiled settings.
func (t *TimeFormats) Formats() convert.Formats {
	return convert.Formats{
		Date: t.Date.compiled, Time: t.Time.compiled, Timestamp: t.Timestamp.compiled,
		EpochMillis: t.Encoding == "epoch-millis",
	}
}

// datePattern is a pattern that may be left empty.
type datePattern struct{ compiled *java.DatePattern }

func (p *datePattern) UnmarshalText(text []byte) (err error) {
	if len(text) > 0 {
		p.compiled, err = java.CompileDatePattern(string(text))
	}
	return err
}
