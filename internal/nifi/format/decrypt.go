package format

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// DefaultKey is the one that NiFi used until 1.14 where nifi.properties gave none.
const DefaultKey = "nififtw!"

// trials is how many values an algorithm must fail on before it is given up, since one may be damaged.
const trials = 3

// KeyError says that a key opens none of a file's values.
type KeyError struct{}

func (KeyError) Error() string {
	return "the key does not decrypt this file's values; it must be nifi.sensitive.props.key of the NiFi that wrote the file, " +
		"and nifi.sensitive.props.algorithm must be one that uses AES"
}

// Decrypt opens a flow's encrypted values in place, with whichever of NiFi's algorithms fits. An empty key stands for
// NiFi's default. A damaged value stays encrypted, and if all do, the error is a KeyError.
func Decrypt(f *nifi.Flow, key string) error {
	locked := Encrypted(f)
	if len(locked) == 0 {
		return nil
	} else if len(locked) > MaxEncrypted {
		return fmt.Errorf("the file has more encrypted values than the limit of %d; %s", MaxEncrypted, inParts)
	}
	for open := range algorithms(cmp.Or(key, DefaultKey)) {
		opened := false
		for i, p := range locked {
			if text, ok := open(strings.TrimSuffix(strings.TrimPrefix(p.Value, encryptedPrefix), encryptedSuffix)); ok {
				p.Value, p.Encrypted, opened = text, false, true
			} else if !opened && i+1 == trials {
				break
			}
		}
		if opened {
			return nil
		}
	}
	return KeyError{}
}

// Encrypted returns the values of a flow that are still encrypted.
func Encrypted(f *nifi.Flow) (locked []*nifi.Property) {
	add := func(properties []nifi.Property) {
		for i := range properties {
			if properties[i].Encrypted {
				locked = append(locked, &properties[i])
			}
		}
	}
	for _, c := range f.Contexts {
		for i := range c.Parameters {
			if p := &c.Parameters[i].Property; p.Encrypted {
				locked = append(locked, p)
			}
		}
	}
	for groups := []nifi.Group{{Services: f.Services}, f.Root}; len(groups) > 0; groups = append(groups[1:], groups[0].Groups...) {
		for _, s := range groups[0].Services {
			add(s.Properties)
		}
		for _, p := range groups[0].Processors {
			add(p.Properties)
		}
		for _, r := range groups[0].Remotes {
			add(r.Settings)
		}
	}
	return locked
}
