// Package age has the processors that encrypt and decrypt content in the format age-encryption.org/v1.
package age

import "github.com/weirflow/weir/sdk"

// Components returns the package's processors.
func Components() []sdk.Component {
	return []sdk.Component{sdk.Transform[EncryptContentAge](sdk.Restricted()), sdk.Transform[DecryptContentAge](sdk.Restricted())}
}
