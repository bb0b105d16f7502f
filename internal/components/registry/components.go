// Package registry holds the clients of remote schema registries, the services that read and write references to their
// schemas, and the cache of inferred schemas.
package registry

import "github.com/weirflow/weir/sdk"

// Components returns the package's services.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[ConfluentSchemaRegistry](),
		sdk.Service[HortonworksSchemaRegistry](),
		sdk.Service[ConfluentEncodedSchemaReferenceReader](),
		sdk.Service[ConfluentEncodedSchemaReferenceWriter](),
		sdk.Service[VolatileSchemaCache](),
	}
}
