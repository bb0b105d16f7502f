package wire

import (
	"context"

	"github.com/weirflow/weir/sdk"
)

type cacheStandIn struct{ *Service }

// request serves every method: each takes a key and up to two values, and gives at most a value and a boolean.
func (s cacheStandIn) request(ctx context.Context, op Op, key string, value, old []byte) (data []byte, yes bool, err error) {
	err = s.call(ctx, op, nil, func(w *Writer) { w.Text(key).Bytes(value).Bytes(old) },
		func(_ *Talk, answer *Reader) { data, yes = answer.Bytes(), answer.Bool() })
	return data, yes, err
}

func (s cacheStandIn) Get(ctx context.Context, key string) ([]byte, bool, error) {
	return s.request(ctx, opCacheGet, key, nil, nil)
}

func (s cacheStandIn) Put(ctx context.Context, key string, value []byte) error {
	_, _, err := s.request(ctx, opCachePut, key, value, nil)
	return err
}

func (s cacheStandIn) PutIfAbsent(ctx context.Context, key string, value []byte) ([]byte, bool, error) {
	return s.request(ctx, opCachePutIfAbsent, key, value, nil)
}

func (s cacheStandIn) CompareAndSwap(ctx context.Context, key string, old, value []byte) (bool, error) {
	_, swapped, err := s.request(ctx, opCacheSwap, key, value, old)
	return swapped, err
}

func (s cacheStandIn) Remove(ctx context.Context, key string) (bool, error) {
	_, found, err := s.request(ctx, opCacheRemove, key, nil, nil)
	return found, err
}

type cacheRequest Op

func (op cacheRequest) serve(cache sdk.Cache, t *Talk, in *Reader, out *Writer) (err error) {
	key, value, old := in.OwnText(), in.Bytes(), in.Bytes()
	if in.err != nil {
		return in.err
	}
	var data []byte
	var yes bool
	switch Op(op) {
	case opCacheGet:
		data, yes, err = cache.Get(t.ctx, key)
	case opCachePut:
		err = cache.Put(t.ctx, key, value)
	case opCachePutIfAbsent:
		data, yes, err = cache.PutIfAbsent(t.ctx, key, value)
	case opCacheSwap:
		yes, err = cache.CompareAndSwap(t.ctx, key, old, value)
	default:
		yes, err = cache.Remove(t.ctx, key)
	}
	out.Bytes(data).Bool(yes)
	return err
}
