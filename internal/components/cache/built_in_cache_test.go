package cache

import "testing"

func TestTheBuiltInCacheServesAnyComponent(t *testing.T) {
	with(t, service("BuiltInCache"), nil, keepsThePromises(t, ""))
}
