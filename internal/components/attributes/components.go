// Package attributes has the processors that set attributes and route by them.
package attributes

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[UpdateAttribute](sdk.Writes(matchedRuleAttribute)),
		sdk.Transform[RouteOnAttribute](sdk.Writes(routeAttribute)),
		sdk.Transform[AttributesToCSV](sdk.Writes(csvDataAttribute, csvSchemaAttribute)),
	}
}
